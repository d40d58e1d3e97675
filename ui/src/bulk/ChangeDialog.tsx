import { useState } from "react";
import { SEND_KEYS } from "../commands/keys";
import { AgentOptions } from "../create/AgentOptions";
import { AfterField, AfterList } from "../create/conditions";
import { AgentProblem } from "../create/launch";
import { Button } from "../design/Button";
import { Field, Form, Input, Select, Switch } from "../design/fields";
import { plural } from "../design/figures";
import { Modal } from "../design/overlays";
import { Refusal } from "../design/states";
import { useRead } from "../state/queries";
import type { Change } from "./actions";

type Props = { count: number; onChange(change: Change): void; onClose(): void };

/** What is left empty stays as each task has it. */
export function ChangeDialog({ count, onChange, onClose }: Props) {
  const agents = useRead("agents", {});
  const [agent, setAgent] = useState("");
  const [model, setModel] = useState("");
  const [check, setCheck] = useState("");
  const [after, setAfter] = useState<string[]>();
  const chosen = agents.data?.find(({ name }) => name === agent);
  const change: Change = {
    // One agent's model means nothing to another, so a new agent starts with its usual one.
    ...(agent && { agent, model: "" }),
    ...(model.trim() && { model: model.trim() }),
    ...(check.trim() && { check: check.trim() }),
    ...(after && { after }),
  };
  const ready = Object.keys(change).length > 0;
  return (
    <Modal title={`Change ${plural(count, "task")}`} onClose={onClose}>
      <Form className="pane" ready={ready} onSend={() => onChange(change)}>
        <div className="modal-body stack scroll">
          <div className="row">
            <Field label="Agent">
              <Select value={agent} onText={setAgent}>
                <option value="">As it is</option>
                <AgentOptions agents={agents.data ?? []} />
              </Select>
            </Field>
            <Field label="Model">
              <Input placeholder={agent ? "Agent’s default" : "As it is"} value={model} onText={setModel} />
            </Field>
          </div>
          <Refusal error={agents.error} />
          {chosen && <AgentProblem key={chosen.name} agent={chosen} />}
          <Field label="Check that the work must pass">
            <Input className="input mono" placeholder="As it is" value={check} onText={setCheck} />
          </Field>
          <Switch
            label="Replace what they wait for"
            detail="With no task chosen, they wait for nothing"
            on={after !== undefined}
            onChange={(on) => setAfter(on ? [] : undefined)}
          />
          {after && (
            <>
              <AfterField after={after} onChange={setAfter} />
              <AfterList after={after} onChange={setAfter} />
            </>
          )}
        </div>
        <div className="footer row">
          <span className="grow muted small">
            A new agent or model takes over a working task’s worktree.
            {change.check && " A new check cannot be undone."}
          </span>
          <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
            Change {plural(count, "task")}
          </Button>
        </div>
      </Form>
    </Modal>
  );
}
