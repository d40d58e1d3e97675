import { Check, ChevronsUpDown, FolderGit2, FolderOpen, GitBranch, Search } from "lucide-react";
import logo from "../../../src-tauri/icons/icon.svg";
import { BINDINGS, spell } from "../commands/keys";
import { Button } from "../design/Button";
import { dollars } from "../design/figures";
import { Menu, MenuItem } from "../design/overlays";
import { useOverview, useRead } from "../state/queries";
import { showProject } from "../state/remembered";
import { openDialog } from "../state/session";
import { countOf, needsOf, useElsewhere } from "./attention";
import { counts } from "./counts";

export function Header() {
  const overview = useOverview();
  const target = useRead("branches", {}).data?.target;
  const { running, needYou, review, queued, underWay, finished, total, cost } = counts(overview);
  const tallies = [
    [running, "running", "blue"],
    [needYou, needYou === 1 ? "needs you" : "need you", "amber"],
    [review, "to review", "violet"],
    [queued, "queued", "grey"],
  ] as const;
  const share = (count: number) => ({ width: `${(100 * count) / total}%` });
  return (
    <header className="bar header">
      <ProjectSwitcher />
      {target && (
        <span className="row muted target" title="Approved work lands here">
          <GitBranch />
          <span className="clip">{target}</span>
        </span>
      )}
      <p className="grow row tallies">
        {tallies.map(
          ([count, label, tone]) =>
            count > 0 && (
              <span key={tone} className="figure muted">
                <b data-tone={tone}>{count}</b> {label}
              </span>
            ),
        )}
      </p>
      {total > 0 && (
        <>
          <div
            className="progress"
            role="progressbar"
            aria-label="Finished tasks"
            aria-valuenow={finished}
            aria-valuemax={total}
          >
            <span data-tone="green" style={share(finished)} />
            <span data-tone="violet" style={share(review)} />
            <span data-tone="blue" style={share(underWay)} />
          </div>
          <span className="figure muted" title="Landed or done">
            {finished}/{total}
          </span>
        </>
      )}
      {cost !== null && (
        <span className="figure muted" title="As the agents reported it">
          · {dollars(cost)}
        </span>
      )}
      <Button kind="quiet" icon={Search} keys={spell(BINDINGS.palette)} onClick={() => openDialog("palette")}>
        Commands
      </Button>
    </header>
  );
}

function ProjectSwitcher() {
  const overview = useOverview();
  const { project } = overview;
  const elsewhere = useElsewhere(project);
  const waiting = countOf(elsewhere);
  const all = [needsOf(overview), ...elsewhere];
  const projects = useRead("projects", {}).data ?? [project];
  return (
    <Menu
      align="start"
      trigger={
        <button type="button" className="item switcher" title={project.path}>
          <img src={logo} alt="" width={20} height={20} />
          <span className="clip">{project.name}</span>
          {waiting > 0 && (
            <span className="tag figure" data-tone="amber" title="Waiting for you in other projects">
              {waiting} elsewhere
            </span>
          )}
          <ChevronsUpDown data-tone="grey" />
        </button>
      }
    >
      {projects.map(({ id, name, path }) => (
        <MenuItem key={id} icon={id === project.id ? Check : FolderGit2} onSelect={() => showProject(path)}>
          <span className="figure">{name}</span>
          <span className="grow clip muted small">{path}</span>
          <Waiting count={countOf(all.filter(({ project }) => project.id === id))} />
        </MenuItem>
      ))}
      <MenuItem icon={FolderOpen} onSelect={() => showProject(null)}>
        Open a repository…
      </MenuItem>
    </Menu>
  );
}

const Waiting = ({ count }: { count: number }) =>
  count > 0 && (
    <span className="tag figure" data-tone="amber">
      {count} waiting
    </span>
  );
