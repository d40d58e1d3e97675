import { Check, ChevronsUpDown, FolderGit2, FolderOpen, Server, Unplug } from "lucide-react";
import logo from "../../../src-tauri/icons/icon.svg";
import { isDesktop } from "../api/backend";
import { Menu, MenuItem } from "../design/overlays";
import { describe, HostTag } from "../hosts/standing";
import { useProjects } from "../state/projects";
import { useOverview } from "../state/queries";
import { showProject, useHost } from "../state/remembered";
import { openDialog, useSession } from "../state/session";
import { countOf, needsOf, useElsewhere } from "./attention";

export function ProjectSwitcher() {
  const here = needsOf(useOverview(), useHost());
  const { project } = here;
  const elsewhere = useElsewhere(project.place);
  const waiting = countOf(elsewhere);
  const all = [here, ...elsewhere];
  const projects = useProjects();
  const away = useSession((now) => now.hosts)?.filter(({ away }) => away) ?? [];
  const unheard = away.map(({ name }) => name).filter((name) => name !== project.host);
  return (
    <Menu
      align="start"
      trigger={
        <button type="button" className="item switcher" title={project.path}>
          <img src={logo} alt="" width={20} height={20} />
          <span className="clip">{project.name}</span>
          <HostTag host={project.host} />
          {waiting > 0 && (
            <span className="tag figure" data-tone="amber" title="Waiting for you in other projects">
              {waiting} elsewhere
            </span>
          )}
          {unheard.length > 0 && (
            <span className="tag" title={`Not connected to ${unheard.join(", ")}`}>
              {unheard.length === 1 ? "1 host" : `${unheard.length} hosts`} away
            </span>
          )}
          <ChevronsUpDown data-tone="grey" />
        </button>
      }
    >
      {projects.map(({ place, host, name, path }) => (
        <MenuItem key={place} icon={place === project.place ? Check : FolderGit2} onSelect={() => showProject(place)}>
          <span className="figure">{name}</span>
          <HostTag host={host} />
          <span className="grow clip muted small">{path}</span>
          <Waiting count={countOf(all.filter(({ project }) => project.place === place))} />
        </MenuItem>
      ))}
      {away.map((host) => (
        <MenuItem key={host.name} icon={Unplug} onSelect={() => openDialog("hosts")}>
          <span className="clip">{host.name}</span>
          <span className="small" data-tone={describe(host).tone}>
            {describe(host).label}
          </span>
        </MenuItem>
      ))}
      <MenuItem icon={FolderOpen} onSelect={() => showProject(null)}>
        Open a repository…
      </MenuItem>
      {isDesktop && (
        <MenuItem icon={Server} onSelect={() => openDialog("hosts")}>
          Remote hosts…
        </MenuItem>
      )}
    </Menu>
  );
}

const Waiting = ({ count }: { count: number }) =>
  count > 0 && (
    <span className="tag figure" data-tone="amber">
      {count} waiting
    </span>
  );
