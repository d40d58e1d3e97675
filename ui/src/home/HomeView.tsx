// What needs the human first, and what happened since they left, across all projects.

import "./home.css";
import { FolderGit2, FolderX, Unplug } from "lucide-react";
import { useRef } from "react";
import { explain } from "../api/errors";
import { counts } from "../app/counts";
import { useEverywhere, visit } from "../app/everywhere";
import { Progress, Tallies } from "../app/Tallies";
import { BINDINGS } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { HostTag } from "../hosts/standing";
import { fullName } from "../state/projects";
import { showProject } from "../state/remembered";
import { openDialog, useSession } from "../state/session";
import { Happened } from "./Happened";
import { NeedsYou } from "./NeedsYou";
import { Row, Section } from "./parts";
import { UnderWay } from "./UnderWay";

export function HomeView() {
  const { sites, unread } = useEverywhere();
  const away = useSession((now) => now.hosts)?.filter(({ away }) => away) ?? [];
  const page = useRef<HTMLDivElement>(null);
  function step(by: number) {
    const rows = [...(page.current?.querySelectorAll<HTMLElement>(".home-row") ?? [])];
    const at = rows.findIndex((row) => row.matches(":focus"));
    rows[at < 0 ? 0 : at + by]?.focus();
  }
  useCommands([
    { ...BINDINGS.next, run: () => step(1) },
    { ...BINDINGS.previous, run: () => step(-1) },
  ]);
  return (
    <div className="pane">
      <header className="bar">
        <h1 className="grow">Home</h1>
      </header>
      <div ref={page} className="scroll">
        <div className="home">
          <NeedsYou sites={sites} />
          <Happened sites={sites} />
          <UnderWay sites={sites} />
          <Section title="Projects">
            {sites.map((site) => {
              const all = counts(site.overview);
              const { place, name, host, path } = site.project;
              return (
                <button
                  key={place}
                  type="button"
                  className="item home-row home-project"
                  title={path}
                  onClick={() => visit(site, "tasks")}
                >
                  <FolderGit2 data-tone="grey" />
                  <span className="clip home-title">{name}</span>
                  <HostTag host={host} />
                  <Tallies counts={all} />
                  {all.total > 0 ? <Progress counts={all} /> : <span className="muted">No tasks</span>}
                </button>
              );
            })}
            {unread.map(({ project, error }) => (
              <Row
                key={project.place}
                icon={error ? FolderX : FolderGit2}
                tone={error ? "red" : "grey"}
                title={fullName(project)}
                detail={error ? explain(error).message : "Loading…"}
                site={null}
                onClick={() => showProject(project.place)}
              />
            ))}
            {away.map(({ name }) => (
              <Row
                key={name}
                icon={Unplug}
                tone="amber"
                title={`Not connected to ${name}`}
                detail="What has happened there since it was last reached is missing here"
                site={null}
                onClick={() => openDialog("hosts")}
              />
            ))}
          </Section>
        </div>
      </div>
    </div>
  );
}
