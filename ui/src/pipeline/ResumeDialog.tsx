import { useState } from "react";
import type { Batch, PipelineRun } from "../api/generated";
import { SEND_KEYS } from "../commands/keys";
import { Button } from "../design/Button";
import { Field, Form, Select } from "../design/fields";
import { dollars } from "../design/figures";
import { Modal } from "../design/overlays";
import { Notice, Refusal } from "../design/states";
import { useRequest } from "../state/queries";
import { AllowanceFields, useAllowance } from "./allowance";

type Props = { batch: Batch; run: PipelineRun; from: string; onClose(): void };

export function ResumeDialog({ batch, run, from: first, onClose }: Props) {
  const [from, setFrom] = useState(first);
  const allowance = useAllowance();
  const resuming = useRequest("resume_pipeline", onClose);
  const { budget_usd: budget, deadline_at: deadline } = batch;
  const spent = batch.usage.cost_usd ?? 0;
  const ends = !run.steps.some(({ id }) => id === from);
  const needsMoney = !ends && budget !== null && spent >= (allowance.values.budget_usd ?? budget);
  const needsTime = !ends && deadline !== null && deadline <= Date.now() && !allowance.values.deadline_s;
  const ready = (ends || allowance.valid) && !needsMoney && !needsTime && !resuming.isPending;
  const resume = () => resuming.mutate({ run: batch.id, from, ...(ends ? {} : allowance.values) });
  return (
    <Modal title={`Resume ${batch.title}`} onClose={onClose}>
      <Form className="pane" ready={ready} onSend={resume}>
        <div className="modal-body stack scroll">
          <Field label="From">
            <Select value={ends ? "end" : from} onText={setFrom}>
              {run.steps.map(({ id }) => (
                <option key={id}>{id}</option>
              ))}
              <option value="end">The end: send the work to review as it is</option>
            </Select>
          </Field>
          {!ends && (
            <AllowanceFields
              allowance={allowance}
              budget={budget === null ? "No limit" : `Stays at ${dollars(budget)}`}
              deadline={deadline === null ? "No limit" : "Stays as it is"}
            />
          )}
          {needsMoney && <Notice title={`It has spent ${dollars(spent)}. Give it a larger budget to go on.`} />}
          {needsTime && <Notice title="Its deadline has passed. Give it more time to go on." />}
        </div>
        <div className="footer stack">
          <Refusal error={resuming.error} />
          <div className="row">
            <span className="grow muted small">Its files, its spend and its used retries are kept.</span>
            <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
              {ends ? "Send to review" : "Resume"}
            </Button>
          </div>
        </div>
      </Form>
    </Modal>
  );
}
