import { create } from "zustand";
import type { Task } from "../api/generated";
import { Button } from "../design/Button";
import { Modal } from "../design/overlays";
import { Refusal } from "../design/states";
import { useRequest } from "../state/queries";

const useAsked = create<{ task: Task | null }>(() => ({ task: null }));
const close = () => useAsked.setState({ task: null });

/** A revert moves the target and has no undo, so it is confirmed. */
export const askToRevert = (task: Task) => useAsked.setState({ task });

export function RevertDialog() {
  const { task } = useAsked();
  return task && <Question task={task} />;
}

function Question({ task }: { task: Task }) {
  const revert = useRequest("revert", close);
  return (
    <Modal title={`Revert “${task.title}”?`} onClose={close}>
      <div className="modal-body stack">
        <p>
          A commit that undoes it joins the landing queue. It is checked like any other, and then lands on{" "}
          <code>{task.target}</code>.
        </p>
        <Refusal error={revert.error} />
      </div>
      <div className="footer row">
        <span className="grow" />
        <Button kind="quiet" onClick={close}>
          Cancel
        </Button>
        <Button kind="primary" disabled={revert.isPending} onClick={() => revert.mutate({ task: task.id })}>
          Revert
        </Button>
      </div>
    </Modal>
  );
}
