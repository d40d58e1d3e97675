import "./welcome.css";
import { FlaskConical, Server } from "lucide-react";
import logo from "../../../src-tauri/icons/icon.svg";
import { isDesktop } from "../api/backend";
import { Button } from "../design/Button";
import { Refusal } from "../design/states";
import { useRequest } from "../state/queries";
import { showProject } from "../state/remembered";
import { openDialog } from "../state/session";
import { Agents } from "./Agents";
import { OpenRepository, type Props } from "./OpenRepository";

export function Welcome(props: Props) {
  const sample = useRequest("sample", (project) => showProject(project.path));
  return (
    <main className="scroll welcome">
      <div className="welcome-page">
        <header className="row">
          <img src={logo} alt="" width={52} height={52} />
          <div>
            <h1>Coppice</h1>
            <p className="muted">Many coding agents at once, each in its own worktree. You approve what lands.</p>
          </div>
        </header>

        <OpenRepository {...props} />

        {isDesktop && (
          <section className="card">
            <div className="row">
              <div className="grow">
                <h2>Working on another machine?</h2>
                <p className="muted">Run agents on a server or in a container, and follow them here.</p>
              </div>
              <Button icon={Server} onClick={() => openDialog("hosts")}>
                Remote hosts…
              </Button>
            </div>
          </section>
        )}

        <section className="card stack">
          <div className="row">
            <div className="grow">
              <h2>Just looking?</h2>
              <p className="muted">
                The sample uses a scripted agent, not a model, so it needs no account. Its terminals and git are real.
              </p>
            </div>
            <Button icon={FlaskConical} disabled={sample.isPending} onClick={() => sample.mutate({})}>
              Try the sample project
            </Button>
          </div>
          <Refusal error={sample.error} />
        </section>

        <Agents />
      </div>
    </main>
  );
}
