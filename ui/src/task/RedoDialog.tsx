import { create } from "zustand";
import type { Task } from "../api/generated";
import { SEND_KEYS } from "../commands/keys";
import { Button } from "../design/Button";
import { Field, Form, TextArea } from "../design/fields";
import { Modal } from "../design/overlays";
import { Refusal } from "../design/states";
import { useRequest } from "../state/queries";
import { select, useDraft } from "../state/remembered";

const useAsked = create<{ task: Task | null }>(() => ({ task: null }));
const close = () => useAsked.setState({ task: null });

export const askToRedo = (task: Task) => useAsked.setState({ task });

export function RedoDialog() {
  const { task } = useAsked();
  return task && <Feedback task={task} />;
}

function Feedback({ task }: { task: Task }) {
  const [feedback, setFeedback] = useDraft(`redo:${task.id}`);
  const redoing = useRequest("redo", ({ id }) => {
    setFeedback("");
    close();
    select(id);
  });
  return (
    <Modal title={`Redo “${task.title}”`} onClose={close}>
      <Form className="pane" ready={!redoing.isPending} onSend={() => redoing.mutate({ task: task.id, feedback })}>
        <div className="modal-body stack">
          <Field label="What should be different this time">
            <TextArea autoFocus rows={5} value={feedback} onText={setFeedback} />
          </Field>
          <Refusal error={redoing.error} />
        </div>
        <div className="footer row">
          <span className="grow muted small">
            A new task starts from {task.target}. What came after this one waits for it.
          </span>
          <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={redoing.isPending}>
            Redo
          </Button>
        </div>
      </Form>
    </Modal>
  );
}
