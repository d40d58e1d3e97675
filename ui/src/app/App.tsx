import "./app.css";
import { useState } from "react";
import { Toaster } from "sonner";
import { isDesktop, requestQuit, type Start } from "../api/backend";
import { KeysList } from "../commands/KeysList";
import { BINDINGS } from "../commands/keys";
import { Palette } from "../commands/Palette";
import { useCommands, useKeyboard } from "../commands/registry";
import { ImportPlans } from "../create/ImportPlans";
import { NewTask } from "../create/NewTask";
import { Button } from "../design/Button";
import { Boundary, Failed, Loading, Notice, Refusal } from "../design/states";
import { setTheme, THEMES, type Theme } from "../design/theme";
import { usePresence } from "../home/presence";
import { HostsDialog } from "../hosts/Hosts";
import { HostWait, LinkDown } from "../hosts/standing";
import { RunPipeline } from "../pipeline/RunPipeline";
import { OverviewContext, useRead } from "../state/queries";
import { save, showProject, useHost, useRemembered } from "../state/remembered";
import { openDialog, standingOf, useSession, useStanding } from "../state/session";
import { Welcome } from "../welcome/Welcome";
import { needsOf, useAttention, useElsewhere } from "./attention";
import { QuitDialog } from "./QuitDialog";
import { Workspace } from "./Workspace";

function leave() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  if (useRemembered.getState().view === "tasks") document.getElementById("tree")?.focus();
}

export function App({ start }: { start: Start }) {
  const { dialog, quitting } = useSession();
  const { connection, away } = useStanding();
  const host = useHost();
  const known = useSession((now) => standingOf(now, host) !== undefined);
  const repo = useRemembered((now) => now.repo);
  const theme = useRemembered((now) => now.theme);
  const [asked, setAsked] = useState(start.path);
  const read = useRead("overview", {}, { enabled: repo !== null && connection > 0 });
  const overview = (known && read.data) || null;
  const here = overview && needsOf(overview, host);

  useAttention(here, useElsewhere(here?.project.place));
  usePresence();
  useKeyboard();
  useCommands([
    { ...BINDINGS.keys, run: () => openDialog("keys") },
    { ...BINDINGS.palette, run: () => openDialog("palette") },
    { ...BINDINGS.leave, run: leave },
    { label: "Open a repository…", group: "Anywhere", when: repo !== null, run: () => showProject(null) },
    { label: "Remote hosts…", group: "Anywhere", when: isDesktop, run: () => openDialog("hosts") },
    ...(Object.keys(THEMES) as Theme[]).map((name) => ({
      label: `Theme: ${THEMES[name]}`,
      group: "Anywhere",
      when: name !== theme,
      run: () => setTheme(name),
    })),
    { ...BINDINGS.quit, when: isDesktop, run: () => save().then(requestQuit) },
  ]);

  function page() {
    if (host !== null && !overview && (connection === 0 || away || !read.error)) return <HostWait host={host} />;
    if (host === null && connection === 0) return <Loading what="Coppice" />;
    if (repo === null) return <Welcome home={start.home} asked={asked} onAsked={() => setAsked(null)} />;
    if (overview) return <Workspace key={repo} />;
    if (!read.error) return <Loading what="the project" />;
    return (
      <Failed error={read.error} retry={read.refetch}>
        <Button kind="primary" onClick={() => showProject(null)}>
          Open another repository
        </Button>
      </Failed>
    );
  }

  return (
    <OverviewContext value={overview}>
      <div className="pane app">
        {away && host === null && (
          <Notice title="Reconnecting to Coppice. Agents keep working." text={`${away.message}. ${away.hint}`} />
        )}
        {host !== null && overview && <LinkDown host={host} />}
        {!away && overview && read.error && <Refusal error={read.error} />}
        <Boundary what="Coppice">{page()}</Boundary>
      </div>
      {dialog === "new" && overview && <NewTask />}
      {dialog === "coordinator" && overview && <NewTask leads />}
      {dialog === "import" && overview && <ImportPlans />}
      {dialog === "pipeline" && overview && <RunPipeline />}
      {dialog === "palette" && <Palette />}
      {dialog === "hosts" && <HostsDialog />}
      {dialog === "keys" && <KeysList />}
      {quitting && <QuitDialog status={quitting} />}
      <Toaster className="toaster" theme={theme} position="bottom-left" offset={{ left: 8, bottom: 46 }} />
    </OverviewContext>
  );
}
