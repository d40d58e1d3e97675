import "./pipeline.css";
import { keepPreviousData } from "@tanstack/react-query";
import { Workflow } from "lucide-react";
import { lazy } from "react";
import type { Catalog } from "../api/generated";
import { SEND_KEYS } from "../commands/keys";
import { LaunchFields, SandboxField, useLaunch } from "../create/launch";
import { StartRefusal } from "../create/Trusting";
import { Button } from "../design/Button";
import { Field, Form, Select, TextArea } from "../design/fields";
import { dollars, duration } from "../design/figures";
import { Modal } from "../design/overlays";
import { Boundary, Empty, Pending } from "../design/states";
import { useRead, useRequest } from "../state/queries";
import { select, useDraft } from "../state/remembered";
import { closeDialog } from "../state/session";
import { batchKey } from "../tree/rows";
import { AllowanceFields, useAllowance } from "./allowance";
import { Warnings } from "./Warnings";

const Graph = lazy(() => import("./Graph"));

export function RunPipeline() {
  const read = useRead("catalog", {}, { gcTime: 0 });
  return (
    <Modal wide title="Run pipeline" onClose={closeDialog}>
      {!read.data ? (
        <Pending read={read} what="the pipelines" />
      ) : Object.keys(read.data.pipelines).length === 0 ? (
        <Empty
          icon={Workflow}
          title="This project has no pipelines"
          text="A pipeline is a list of steps, such as implement, test and fix, with where to go when one fails. Write one in `.coppice/pipelines/NAME.json`."
        />
      ) : (
        <Choices pipelines={read.data.pipelines} />
      )}
    </Modal>
  );
}

function Choices({ pipelines }: Pick<Catalog, "pipelines">) {
  const names = Object.keys(pipelines);
  const [chosen, choose] = useDraft("pipeline");
  const pipeline = names.includes(chosen) ? chosen : (names[0] ?? "");
  const [input, setInput] = useDraft("pipeline:input");
  const launch = useLaunch();
  const allowance = useAllowance();
  const common = { pipeline, definition: undefined, target: launch.target, ...launch.choice };
  // The preview shows where the input goes, so typing need not redraw it.
  const preview = useRead(
    "run_pipeline",
    { ...common, input: "{input}", dry_run: true },
    { enabled: launch.agent !== undefined, placeholderData: keepPreviousData, gcTime: 0, meta: { still: true } },
  );
  const starting = useRequest("run_pipeline", ({ id }) => {
    setInput("");
    if (id) select(batchKey(id));
    closeDialog();
  });
  const ready = allowance.valid && !starting.isPending;
  const start = () => starting.mutate({ ...common, ...allowance.values, input: input.trim() || undefined });
  const { budget_usd, deadline_at } = preview.data ?? {};
  // The deadline was set a moment before the reply came, and durations round down.
  const allowed = deadline_at && duration(deadline_at - preview.dataUpdatedAt + 999);

  return (
    <Form className="pane" ready={ready} onSend={start}>
      <div className="run-form">
        <div className="modal-body stack scroll">
          <Field label="Pipeline">
            <Select autoFocus value={pipeline} onText={choose}>
              {names.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
          {pipelines[pipeline] && <p className="muted small">{pipelines[pipeline]}</p>}
          <Field label="Input: fills {input} in its prompts">
            <TextArea rows={3} value={input} onText={setInput} />
          </Field>
          <LaunchFields launch={launch} />
          <SandboxField launch={launch} />
          <AllowanceFields
            allowance={allowance}
            budget={budget_usd ? dollars(budget_usd) : "No limit"}
            deadline={allowed ? `In ${allowed}` : "No limit"}
          />
        </div>
        <section className="pane" aria-label="Preview">
          {preview.data ? (
            <Boundary what="the graph">
              <Warnings open of={preview.data} />
              <Graph run={preview.data} />
            </Boundary>
          ) : (
            <div className="modal-body">
              <StartRefusal target={launch.target} error={preview.error} retry={preview.refetch} verb="preview" />
            </div>
          )}
        </section>
      </div>
      <div className="footer stack">
        <StartRefusal target={launch.target} error={starting.error} retry={start} />
        <div className="row">
          <span className="grow muted small">
            A step that names its own agent keeps it. The steps share one worktree and end in one review.
          </span>
          <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
            Start the run
          </Button>
        </div>
      </div>
    </Form>
  );
}
