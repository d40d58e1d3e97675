import "./create.css";
import { useState } from "react";
import { SEND_KEYS } from "../commands/keys";
import { Button } from "../design/Button";
import { Field, Form, Input, Switch, TextArea } from "../design/fields";
import { Modal } from "../design/overlays";
import { Refusal } from "../design/states";
import { useRequest } from "../state/queries";
import { select, useDraft } from "../state/remembered";
import { closeDialog } from "../state/session";
import { DEFAULT_LIMIT, LaunchFields, LimitInput, limitOf, useLaunch } from "./launch";

export function NewTask() {
  const [prompt, setPrompt] = useDraft("new:prompt");
  const [title, setTitle] = useDraft("new:title");
  const [coordinator, setCoordinator] = useState(false);
  const [limit, setLimit] = useState(DEFAULT_LIMIT);
  const launch = useLaunch();
  const creation = useRequest("new_task", (task) => {
    setPrompt("");
    setTitle("");
    select(task.id, "terminal");
    closeDialog();
  });

  const ready = prompt.trim() !== "" && !creation.isPending;
  const create = () =>
    creation.mutate({
      spec: {
        prompt,
        title: title.trim() || undefined,
        role: coordinator ? "coordinator" : "worker",
        ...launch.choice,
      },
      target: launch.target,
      max_parallel: coordinator ? limitOf(limit) : undefined,
    });

  return (
    <Modal title="New task" onClose={closeDialog}>
      <Form className="pane" ready={ready} onSend={create}>
        <div className="modal-body stack scroll">
          <TextArea
            rows={6}
            aria-label="Prompt"
            placeholder={
              coordinator ? "Take the plans in plans/ and set up an agent for each." : "What should the agent do?"
            }
            value={prompt}
            onText={setPrompt}
          />
          <Field label="Title">
            <Input placeholder="Taken from the prompt" value={title} onText={setTitle} />
          </Field>
          <LaunchFields launch={launch} />
          <div className="row choices">
            <Switch
              label="Coordinator"
              detail="Starts and supervises other agents"
              on={coordinator}
              onChange={setCoordinator}
            />
            {coordinator && <LimitInput value={limit} onText={setLimit} />}
          </div>
          <Refusal error={creation.error} />
        </div>
        <div className="footer row">
          <span className="grow muted small">It gets its own worktree. Nothing lands until you approve it.</span>
          <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
            Start task
          </Button>
        </div>
      </Form>
    </Modal>
  );
}
