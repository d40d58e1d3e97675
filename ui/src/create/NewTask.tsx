import "./create.css";
import { useState } from "react";
import { SEND_KEYS } from "../commands/keys";
import { Button } from "../design/Button";
import { Field, Form, Input, Select, Switch, TextArea } from "../design/fields";
import { Modal } from "../design/overlays";
import { useOverview, useRequest } from "../state/queries";
import { select, useDraft } from "../state/remembered";
import { closeDialog } from "../state/session";
import { AfterField, AfterList, CheckField } from "./conditions";
import { DEFAULT_LIMIT, LaunchFields, LimitInput, limitOf, SandboxField, useLaunch } from "./launch";
import { StartRefusal } from "./Trusting";

export function NewTask({ leads = false }: { leads?: boolean }) {
  const [prompt, setPrompt] = useDraft("new:prompt");
  const [title, setTitle] = useDraft("new:title");
  const [coordinator, setCoordinator] = useState(leads);
  const [check, setCheck] = useDraft("new:check");
  const [after, setAfter] = useState<string[]>([]);
  const [chosen, setBranch] = useState("");
  const [limit, setLimit] = useState(DEFAULT_LIMIT);
  const launch = useLaunch();
  const taken = new Set(useOverview().tasks.map((task) => task.branch));
  const adoptable = launch.branches?.all.filter((name) => name !== launch.target && !taken.has(name)) ?? [];
  const branch = adoptable.includes(chosen) ? chosen : "";
  const reviewOnly = branch !== "" && prompt.trim() === "";
  const creation = useRequest("new_task", (task) => {
    setPrompt("");
    setTitle("");
    setCheck("");
    select(task.id, reviewOnly ? "changes" : "terminal");
    closeDialog();
  });

  const ready = (prompt.trim() !== "" || reviewOnly) && !creation.isPending;
  const create = () =>
    creation.mutate({
      spec: {
        prompt,
        title: title.trim() || (reviewOnly ? branch : undefined),
        after,
        role: coordinator ? "coordinator" : "worker",
        ...launch.choice,
      },
      target: launch.target,
      branch: branch || undefined,
      check: check.trim() || undefined,
      max_parallel: coordinator ? limitOf(limit) : undefined,
    });

  return (
    <Modal title="New task" onClose={closeDialog}>
      <Form className="pane" ready={ready} onSend={create}>
        <div className="modal-body stack scroll">
          <TextArea
            rows={5}
            aria-label="Prompt"
            placeholder={
              branch
                ? "What is left to do? Leave this empty to review the branch as it is."
                : coordinator
                  ? "Take the plans in plans/ and set up an agent for each."
                  : "What should the agent do?"
            }
            value={prompt}
            onText={setPrompt}
          />
          <div className="row">
            <Field label="Title">
              <Input placeholder="Taken from the prompt" value={title} onText={setTitle} />
            </Field>
            <CheckField target={launch.target} value={check} onText={setCheck} />
          </div>
          <LaunchFields launch={launch} />
          <div className="row">
            <AfterField after={after} onChange={setAfter} />
            <Field label="Work on">
              <Select value={branch} onText={setBranch}>
                <option value="">A new branch</option>
                {adoptable.map((name) => (
                  <option key={name} value={name}>
                    Adopt {name}
                  </option>
                ))}
              </Select>
            </Field>
            <SandboxField launch={launch} />
          </div>
          <AfterList after={after} onChange={setAfter} />
          <div className="row choices">
            <Switch
              label="Coordinator"
              detail="Starts and supervises other agents"
              on={coordinator}
              onChange={setCoordinator}
            />
            {coordinator && <LimitInput value={limit} onText={setLimit} />}
          </div>
        </div>
        <div className="footer stack">
          <StartRefusal target={launch.target} error={creation.error} retry={create} />
          <div className="row">
            <span className="grow muted small">It gets its own worktree. Nothing lands until you approve it.</span>
            <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
              {reviewOnly ? "Send to review" : "Start task"}
            </Button>
          </div>
        </div>
      </Form>
    </Modal>
  );
}
