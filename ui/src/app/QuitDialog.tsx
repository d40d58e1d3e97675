import { useMutation } from "@tanstack/react-query";
import { quit } from "../api/backend";
import type { EngineStatus } from "../api/generated";
import { Button } from "../design/Button";
import { plural } from "../design/figures";
import { Modal } from "../design/overlays";
import { Refusal } from "../design/states";
import { useSession } from "../state/session";

export function QuitDialog({ status }: { status: EngineStatus }) {
  const { mutate: choose, isPending, error } = useMutation({ mutationFn: quit });
  const hosts = useSession((now) => now.hosts)?.map(({ name }) => name) ?? [];
  function cancel() {
    if (isPending) return;
    void quit("cancel");
    useSession.setState({ quitting: null });
  }
  return (
    <Modal title="Work is still open" onClose={cancel}>
      <div className="modal-body stack">
        <p>
          {plural(status.agents, "agent")} open and {plural(status.busy, "task")} under way or queued, across all
          projects on this machine.
        </p>
        <p className="muted">
          If they keep running, the queue moves on without the window and submitted work waits for your review. Stopping
          them keeps their work, too.
        </p>
        {hosts.length > 0 && (
          <p className="muted">
            This concerns this machine only. Work on {new Intl.ListFormat("en").format(hosts)} carries on either way.
          </p>
        )}
        <Refusal error={error} />
      </div>
      <div className="footer row">
        <Button disabled={isPending} onClick={() => choose("stop_all")}>
          {hosts.length > 0 ? "Stop all here and quit" : "Stop all and quit"}
        </Button>
        <span className="grow" />
        <Button kind="quiet" disabled={isPending} onClick={cancel}>
          Cancel
        </Button>
        <Button autoFocus kind="primary" disabled={isPending} onClick={() => choose("keep_running")}>
          Keep running and quit
        </Button>
      </div>
    </Modal>
  );
}
