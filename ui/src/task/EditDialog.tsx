import { useState } from "react";
import { create } from "zustand";
import type { Task, TaskDetail } from "../api/generated";
import { SEND_KEYS } from "../commands/keys";
import { AgentOptions } from "../create/AgentOptions";
import { AfterField, AfterList } from "../create/conditions";
import { Button } from "../design/Button";
import { Field, Form, Input, Select, TextArea } from "../design/fields";
import { Modal } from "../design/overlays";
import { Pending, Refusal } from "../design/states";
import { useRead, useRequest } from "../state/queries";

const useAsked = create<{ task: Task | null }>(() => ({ task: null }));
const close = () => useAsked.setState({ task: null });

export const askToEdit = (task: Task) => useAsked.setState({ task });

/** Until then it has no work of its own, and can still be made to wait. */
const hasBegun = ({ interview, base, state }: Task) => !interview && (base !== null || state === "running");

export function EditDialog() {
  const { task } = useAsked();
  return task && <Loaded task={task} />;
}

function Loaded({ task }: { task: Task }) {
  const detail = useRead("task", { task: task.id });
  return (
    <Modal title={`Edit “${task.title}”`} onClose={close}>
      {detail.data ? <Fields current={detail.data} /> : <Pending read={detail} what="the task" />}
    </Modal>
  );
}

function Fields({ current }: { current: TaskDetail }) {
  // Only what the human changes is sent, whatever becomes of the task meanwhile.
  const [task] = useState(current);
  const agents = useRead("agents", {}).data ?? [];
  const [prompt, setPrompt] = useState(task.prompt);
  const [agent, setAgent] = useState(task.agent);
  const [model, setModel] = useState(task.model ?? "");
  const [after, setAfter] = useState(task.after);
  const editing = useRequest("edit", close);
  const changes = {
    ...(prompt !== task.prompt && { prompt }),
    ...(agent !== task.agent && { agent }),
    ...((agent !== task.agent || model !== (task.model ?? "")) && { model }),
    ...(after.join() !== task.after.join() && { after }),
  };
  const ready = Object.keys(changes).length > 0 && !editing.isPending;
  function chooseAgent(name: string) {
    setAgent(name);
    setModel(name === task.agent ? (task.model ?? "") : "");
  }
  return (
    <Form className="pane" ready={ready} onSend={() => editing.mutate({ task: task.id, ...changes })}>
      <div className="modal-body stack scroll">
        <Field label="Prompt">
          <TextArea rows={10} value={prompt} onText={setPrompt} />
        </Field>
        <div className="row">
          <Field label="Agent">
            <Select value={agent} onText={chooseAgent}>
              <AgentOptions agents={agents} />
            </Select>
          </Field>
          <Field label="Model">
            <Input placeholder="Agent’s default" value={model} onText={setModel} />
          </Field>
          {!hasBegun(task) && <AfterField after={after} onChange={setAfter} />}
        </div>
        {!hasBegun(task) && <AfterList after={after} onChange={setAfter} />}
        <Refusal error={editing.error} />
      </div>
      <div className="footer row">
        <span className="grow muted small">
          {hasBegun(task) && "Its agent is told of a new prompt. A new agent takes over the worktree."}
        </span>
        <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
          Save
        </Button>
      </div>
    </Form>
  );
}
