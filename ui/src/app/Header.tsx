import { GitBranch, Search } from "lucide-react";
import { BINDINGS, spell } from "../commands/keys";
import { Button } from "../design/Button";
import { dollars } from "../design/figures";
import { useOverview, useRead } from "../state/queries";
import { openDialog } from "../state/session";
import { counts } from "./counts";
import { ProjectSwitcher } from "./ProjectSwitcher";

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
