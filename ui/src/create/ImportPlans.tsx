import "./create.css";
import { keepPreviousData } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { pickFolder } from "../api/tauri";
import { SEND_KEYS } from "../commands/keys";
import { Button } from "../design/Button";
import { Field, Form, Input, Switch, TextArea } from "../design/fields";
import { plural } from "../design/figures";
import { Modal } from "../design/overlays";
import { useOverview, useRead, useRequest } from "../state/queries";
import { select, useDraft, useHost } from "../state/remembered";
import { closeDialog } from "../state/session";
import { batchKey } from "../tree/rows";
import { CheckField } from "./conditions";
import { DEFAULT_LIMIT, LaunchFields, LimitInput, limitOf, SandboxField, useLaunch } from "./launch";
import { PlanList } from "./PlanList";
import { StartRefusal } from "./Trusting";

const PREVIEW_AFTER_MS = 200;

function useDebounced(value: string) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PREVIEW_AFTER_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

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
  const [limit, setLimit] = useState(DEFAULT_LIMIT);
  const [coordinator, setCoordinator] = useState(false);
  const [check, setCheck] = useDraft("import:check");
  const folder = useDraftOr("import:folder", "plans");
  const [standard, setStandard] = useState("");
  const template = useDraftOr("import:template", standard);

  const previewed = { folder: useDebounced(folder.shown), template: useDebounced(template.draft) };
  const read = useRead(
    "preview_plans",
    { plans: [previewed.folder], template: previewed.template || undefined },
    { enabled: previewed.folder !== "", placeholderData: keepPreviousData, gcTime: 0 },
  );
  const preview = previewed.folder === "" ? undefined : read.data;
  if (preview && !standard && !previewed.template) setStandard(preview.template);

  const spawning = useRequest("spawn", ({ batch, coordinator, tasks, skipped }) => {
    if (coordinator) select(coordinator.id, "terminal");
    else if (batch) select(batchKey(batch.id));
    if (skipped.length > 0) toast(`Imported ${plural(tasks.length, "plan")}, and left out ${skipped.length}`);
    closeDialog();
  });

  const count = preview?.plans.filter(({ skip }) => !skip).length ?? 0;
  // What starts must be what is listed.
  const listed = previewed.folder === folder.shown && !read.isPlaceholderData;
  const ready = count > 0 && listed && !spawning.isPending;
  const start = () =>
    spawning.mutate({
      plans: [folder.shown],
      template: template.draft || undefined,
      max_parallel: limitOf(limit),
      target: launch.target,
      check: check.trim() || undefined,
      coordinator,
      ...launch.choice,
    });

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
              <Field label={host === null ? "Folder of Markdown plans" : `Folder of Markdown plans, on ${host}`}>
                <Input
                  value={folder.shown}
                  onText={folder.edit}
                  onKeyDown={(event) =>
                    event.key === "Enter" && !event.ctrlKey && !event.metaKey && event.preventDefault()
                  }
                />
              </Field>
              {host === null && (
                <Button icon={FolderOpen} onClick={browse}>
                  Choose…
                </Button>
              )}
            </div>
            <PlanList preview={preview} error={read.error} />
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
              <span className="label">What the first agent is told</span>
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
            <div className="row choices">
              <Switch
                label="Coordinator"
                detail="An agent supervises the batch"
                on={coordinator}
                onChange={setCoordinator}
              />
              <LimitInput value={limit} onText={setLimit} />
            </div>
          </div>
        </div>
        <div className="footer stack">
          <StartRefusal target={launch.target} error={spawning.error} retry={start} />
          <div className="row">
            <span className="grow muted small">
              Each plan gets its own worktree. Nothing lands until you approve it.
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
