import "./create.css";
import { FolderOpen } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { isDesktop, pickFolder } from "../api/backend";
import type { Split } from "../api/generated";
import { SEND_KEYS } from "../commands/keys";
import { Button } from "../design/Button";
import { Field, Form, Input, Select, Switch, TextArea } from "../design/fields";
import { plural } from "../design/figures";
import { Modal } from "../design/overlays";
import { Notice } from "../design/states";
import { useOverview, useRead, useRequest } from "../state/queries";
import { select, useDraft, useHost } from "../state/remembered";
import { closeDialog } from "../state/session";
import { batchKey } from "../tree/rows";
import { CheckField } from "./conditions";
import { DEFAULT_LIMIT, LaunchFields, LimitInput, limitOf, SandboxField, useLaunch } from "./launch";
import { PlanList } from "./PlanList";
import { countFiles, plansToRun } from "./planFiles";
import { SetUp } from "./SetUp";
import { StartRefusal } from "./Trusting";
import { usePlanPreview } from "./usePlanPreview";

const SPLITS: [Split | undefined, string][] = [
  [undefined, "Each plan or issue"],
  ["none", "Each whole file"],
  ["section", "Each section"],
  ["item", "Each list item"],
];

/** A draft that starts as `fallback`, yet can be emptied while it is edited. */
function useDraftOr(name: string, fallback: string) {
  const [draft, setDraft] = useDraft(name);
  const [edited, setEdited] = useState(false);
  function edit(text: string) {
    setEdited(true);
    setDraft(text);
  }
  return { shown: draft || (edited ? "" : fallback), draft, edit };
}

export function ImportPlans() {
  const { project } = useOverview();
  const host = useHost();
  const launch = useLaunch();
  const inspection = useRead("inspect", { target: launch.target }, { gcTime: 0 });
  const found = inspection.data;
  // What the human leaves alone is not sent, so that a batch which the plans join keeps its own limit.
  const [limit, setLimit] = useState<string>();
  const [interview, setInterview] = useState<boolean>();
  const [coordinator, setCoordinator] = useState(false);
  const [check, setCheck] = useDraft("import:check");
  const folder = useDraftOr("import:folder", "plans");
  const [standard, setStandard] = useState("");
  const template = useDraftOr("import:template", standard);

  const [split, setSplit] = useState<Split>();
  const listing = usePlanPreview(folder.shown, template.draft, split);
  const { preview, request } = listing;
  if (preview && !standard && !request.template) setStandard(preview.template);

  const spawning = useRequest("spawn", ({ batch, coordinator, tasks, skipped }) => {
    if (coordinator) select(coordinator.id, "terminal");
    else if (batch) select(batchKey(batch.id));
    if (skipped.length > 0) toast(`Imported ${plural(tasks.length, "plan")}, and left out ${countFiles(skipped)}`);
    closeDialog();
  });

  const count = listing.error ? 0 : listing.starting.length;
  const ready = count > 0 && listing.isCurrent && !spawning.isPending;
  async function start() {
    const confirmed = await listing.confirm();
    if (!confirmed) return;
    spawning.mutate({
      ...confirmed,
      max_parallel: limitOf(limit ?? ""),
      interview,
      target: launch.target,
      check: check.trim() || undefined,
      coordinator,
      ...launch.choice,
    });
  }

  async function browse() {
    const picked = await pickFolder("Choose a folder of plans", project.path);
    if (picked) folder.edit(picked.startsWith(`${project.path}/`) ? picked.slice(project.path.length + 1) : picked);
  }

  return (
    <Modal wide title="Import plans" onClose={closeDialog}>
      <Form className="pane" ready={ready} onSend={start}>
        <div className="import">
          <div className="modal-body stack import-plans">
            <div className="composer">
              <Field label={host === null ? "Plans or backlog" : `Plans or backlog, on ${host}`}>
                <Input
                  value={folder.shown}
                  placeholder="plans, TODO.md, tasks.json, export.csv or issues:label:bug"
                  onText={folder.edit}
                  onKeyDown={(event) =>
                    event.key === "Enter" && !event.ctrlKey && !event.metaKey && event.preventDefault()
                  }
                />
              </Field>
              <Field label="One task for">
                <Select value={split ?? ""} onText={(text) => setSplit(SPLITS.find(([value]) => value === text)?.[0])}>
                  {SPLITS.map(([value = "", label]) => (
                    <option key={label} value={value}>
                      {label}
                    </option>
                  ))}
                </Select>
              </Field>
              {host === null && isDesktop && (
                <Button icon={FolderOpen} onClick={browse}>
                  Choose…
                </Button>
              )}
            </div>
            {found && (
              <SetUp
                found={found}
                agent={launch.agent?.name}
                limit={limitOf(limit ?? DEFAULT_LIMIT)}
                onSaved={inspection.refetch}
              />
            )}
            <PlanList listing={listing} />
          </div>
          <div className="modal-body stack scroll">
            <Field label="Instruction for each plan: {plan}, {title} and {path} are filled in">
              <TextArea
                rows={4}
                className="input mono"
                placeholder={standard}
                value={template.shown}
                onText={template.edit}
              />
            </Field>
            <div className="field example">
              <span className="label">
                {listing.starting[0] === plansToRun(preview)[0]
                  ? "What the first agent is told"
                  : "What an agent is told, with the first plan as the example"}
              </span>
              {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
              <pre className="scroll" tabIndex={0}>
                {preview?.example}
              </pre>
            </div>
            <LaunchFields launch={launch} />
            <div className="row">
              <CheckField target={launch.target} value={check} onText={setCheck} />
              <SandboxField launch={launch} />
            </div>
            <Switch
              label="Interview first"
              detail="Recommended: answer all questions in one sitting"
              on={interview ?? found?.interview ?? false}
              onChange={setInterview}
            />
            <div className="row choices">
              <Switch
                label="Coordinator"
                detail="An agent supervises the batch"
                on={coordinator}
                onChange={setCoordinator}
              />
              <LimitInput value={limit ?? String(found?.max_parallel ?? DEFAULT_LIMIT)} onText={setLimit} />
            </div>
          </div>
        </div>
        <div className="footer stack">
          {listing.doubt === "inseparable" && (
            <Notice
              title="Nothing was started, because these plans cannot be imported by themselves"
              text="Tick them all, and stop the ones that you do not want yet."
            />
          )}
          {listing.doubt === "changed" && (
            <Notice
              title="Nothing was started, because the plans have changed"
              text="The list now shows what will run."
            />
          )}
          <StartRefusal target={launch.target} error={spawning.error} retry={start} />
          <div className="row">
            <span className="grow muted small">
              {count > 0 && count < plansToRun(preview).length
                ? "Import the folder again later to add the rest."
                : "Each plan gets its own worktree."}{" "}
              Nothing lands until you approve it.
            </span>
            <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
              {count === 0 ? "Nothing to start" : `Start ${plural(count, "task")}`}
            </Button>
          </div>
        </div>
      </Form>
    </Modal>
  );
}
