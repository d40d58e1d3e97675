import { CircleStop, ExternalLink, Globe, Hourglass, X } from "lucide-react";
import { useEffect } from "react";
import { explain } from "../api/errors";
import type { Server, Task } from "../api/generated";
import { Button, IconButton } from "../design/Button";
import { Elapsed } from "../design/figures";
import { Notice } from "../design/states";
import { useRemembered } from "../state/remembered";
import { RunCommandDialog } from "./RunCommandDialog";
import { elsewhere, openServer, setAttempt, stopServer, tryIt, useAttempt, watched } from "./server";

/** The task's server: starting, running, or why it did not start. */
export function ServerBar({ task }: { task: Task }) {
  const attempt = useAttempt(task);
  useEffect(() => {
    watched.add(task.id);
    return () => void watched.delete(task.id);
  }, [task.id]);
  // A task has its server from the start, before that listens.
  if (attempt?.kind === "starting") return <Starting task={task} />;
  return (
    <>
      {task.server?.is_listening && <Running task={task} server={task.server} />}
      {task.server?.is_listening === false && <Starting task={task} />}
      {attempt?.kind === "failed" && <Failure task={task} error={attempt.error} />}
      {attempt?.kind === "asking" && <RunCommandDialog task={task} />}
    </>
  );
}

const Starting = ({ task }: { task: Task }) => (
  <section className="server-bar row small" aria-label="Server">
    <Hourglass data-tone="blue" />
    <span className="grow clip" role="status">
      Waiting for the server to listen on the task’s port…
    </span>
    <Button kind="quiet" onClick={() => stopServer(task)}>
      Cancel
    </Button>
  </section>
);

function Running({ task, server }: { task: Task; server: Server }) {
  const machine = elsewhere(useRemembered((now) => now.repo));
  return (
    <section className="server-bar row small" aria-label="Server">
      <Globe data-tone="green" />
      <p>
        {machine === null ? "Running at " : `Running on ${machine}, and reachable only there, at `}
        <code>{server.url}</code>
      </p>
      <span className="grow clip muted" title={server.command}>
        for <Elapsed key={server.started_at} since={server.started_at} /> · <code>{server.command}</code>
      </span>
      {machine === null && (
        <Button kind="quiet" icon={ExternalLink} onClick={() => openServer(server)}>
          Open
        </Button>
      )}
      <Button kind="quiet" icon={CircleStop} onClick={() => stopServer(task)}>
        Stop server
      </Button>
    </section>
  );
}

/** The end of the output says what went wrong. */
const showEnd = (output: HTMLElement | null) => output?.scrollTo(0, output.scrollHeight);

function Failure({ task, error }: { task: Task; error: unknown }) {
  const { message, hint } = explain(error);
  const [title = "", ...lines] = message.split("\n");
  const output = lines.join("\n").trim();
  return (
    <Notice
      error
      title={title}
      text={
        output ? (
          <span key={output} ref={showEnd} className="server-output mono">
            {output}
          </span>
        ) : (
          hint
        )
      }
    >
      <Button onClick={() => setAttempt(task, { kind: "asking" })}>Change the command</Button>
      <Button onClick={() => tryIt(task)}>Try again</Button>
      <IconButton icon={X} label="Dismiss" onClick={() => setAttempt(task)} />
    </Notice>
  );
}
