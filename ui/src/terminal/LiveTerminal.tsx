import "./terminal.css";
import type { Terminal } from "@xterm/xterm";
import { useEffect, useRef, useState } from "react";
import { explain } from "../api/errors";
import type { Task } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Notice } from "../design/states";
import { usePhone } from "../phone/size";
import { useHost, useRemembered } from "../state/remembered";
import { useStanding } from "../state/session";
import { type Attachment, attach, type Standing } from "./attach";
import { Find } from "./Find";
import { fill, showEnd, shrink } from "./sizing";
import { nextTurn, noteEcho } from "./turns";
import { openXterm } from "./xterm";

export type Props = {
  task: Task;
  tile?: boolean;
  /** The human's own shell in the worktree, in place of the agent. */
  shell?: boolean;
};

export function LiveTerminal({ task, tile = false, shell = false }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const attachment = useRef<Attachment>(null);
  const [term, setTerm] = useState<Terminal>();
  const [standing, setStanding] = useState<Standing>({ kind: "opening" });
  const [attempt, setAttempt] = useState(0);
  const [finding, setFinding] = useState(0);
  const repo = useRemembered((now) => now.repo);
  const { connection, away } = useStanding();
  const awaited = useHost() ?? "Coppice";
  const isPhone = usePhone();
  const live = standing.kind === "live";
  const ended = standing.kind === "ended";
  // A shell outlives the agent's runs.
  const run = shell ? task.run > 0 : `${task.run}:${task.alive}`;

  useEffect(() => {
    if (!host.current) return;
    const opened = openXterm(host.current, tile);
    opened.onRender(() => document.activeElement === opened.textarea && noteEcho());
    setTerm(opened);
    return () => opened.dispose();
  }, [tile]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: each of these means a new connection
  useEffect(() => {
    if (!term || !repo) return;
    const turn = () => (tile && document.activeElement !== term.textarea ? nextTurn() : undefined);
    const attached = attach(term, { task: task.id, repo, shell, turn, onStanding: setStanding });
    attachment.current = attached;
    return () => {
      attached.close();
      setStanding({ kind: "opening" });
    };
  }, [term, repo, tile, shell, task.id, run, connection, attempt]);

  useEffect(() => {
    if (!term || !host.current) return;
    // Looking from a phone must not narrow the terminal at the desk.
    if (tile || isPhone) return shrink(term, host.current);
    if (live) return fill(term, host.current, (size) => attachment.current?.wish(size));
    if (ended) showEnd(term, host.current);
  }, [term, tile, isPhone, live, ended]);

  useCommands([
    { ...BINDINGS.type, when: live && !tile, run: () => term?.focus() },
    { ...BINDINGS.find, when: !tile, run: () => setFinding(finding + 1) },
  ]);

  // A run that is still starting has no terminal yet, and is attached to once it is alive.
  const starting = !shell && !task.alive && task.state === "running";
  const failure = standing.kind === "failed" && !away && !starting ? explain(standing.error) : null;
  const lost = standing.kind === "lost" && !away && (shell || task.alive);

  return (
    <div className="pane">
      {(failure || lost) && (
        <Notice title={failure?.message ?? "The connection to this terminal closed"} text={failure?.hint}>
          <Button onClick={() => setAttempt(attempt + 1)}>Reconnect</Button>
        </Notice>
      )}
      {shell && ended && (
        <Notice title="The shell has ended">
          <Button onClick={() => setAttempt(attempt + 1)}>Start a new shell</Button>
        </Notice>
      )}
      <div className={tile ? "screen tile-screen" : "screen"} data-standing={standing.kind}>
        <div ref={host} className="screen-host" />
        {term && finding > 0 && <Find term={term} asked={finding} onClose={() => setFinding(0)} />}
        {!tile && (
          <p className="screen-hint">
            {live && <span className="unfocused">Click or press Enter to type</span>}
            {live && (
              <span className="focused">
                Keys go to the {shell ? "shell" : "agent"} · {spell(BINDINGS.leave)} leaves · {spell(BINDINGS.find)}{" "}
                finds
              </span>
            )}
            {!shell && ended && "The agent has ended. This is its last screen."}
            {away && !live && !ended && `Reconnecting to ${awaited}. Keys are not sent.`}
          </p>
        )}
      </div>
    </div>
  );
}
