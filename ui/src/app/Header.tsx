import { GitBranch, Hourglass, Search } from "lucide-react";
import { BINDINGS, spell } from "../commands/keys";
import { Button } from "../design/Button";
import { clock, dollars } from "../design/figures";
import { offerAnotherAgent } from "../inbox/limit";
import { placed } from "../state/projects";
import { useOverview, useRead } from "../state/queries";
import { useHost } from "../state/remembered";
import { openDialog } from "../state/session";
import { showStanding } from "../tree/filter";
import { counts } from "./counts";
import { ProjectSwitcher } from "./ProjectSwitcher";
import { pauses } from "./standing";
import { Progress, Tallies } from "./Tallies";

export function Header() {
  const overview = useOverview();
  const host = useHost();
  const target = useRead("branches", {}).data?.target;
  const all = counts(overview);
  const [pause] = pauses(overview);
  return (
    <header className="bar header">
      <ProjectSwitcher />
      {target && (
        <span className="row muted target" title="Approved work lands here">
          <GitBranch />
          <span className="clip">{target}</span>
        </span>
      )}
      {pause && (
        <button
          type="button"
          className="row tag paused"
          data-tone="amber"
          title={`${pause.agent} has reached a limit. Its tasks carry on by themselves, or you can choose another agent.`}
          onClick={() => offerAnotherAgent({ project: placed(overview.project, host), overview }, pause)}
        >
          <Hourglass />
          <span className="clip">
            <span className="paused-agent">{pause.agent} </span>paused until {clock(pause.until)}
          </span>
        </button>
      )}
      <Tallies counts={all} onChoose={showStanding} />
      <Progress counts={all} />
      {all.cost !== null && (
        <span className="figure muted cost" title="As the agents reported it">
          · {dollars(all.cost)}
        </span>
      )}
      <Button kind="quiet" icon={Search} keys={spell(BINDINGS.palette)} onClick={() => openDialog("palette")}>
        Commands
      </Button>
    </header>
  );
}
