import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Task } from "../api/generated";
import { Button } from "../design/Button";
import { Field, Form, Input } from "../design/fields";
import { Modal } from "../design/overlays";
import { Refusal } from "../design/states";
import { queries, request, useRead } from "../state/queries";
import { setAttempt, tryIt } from "./server";

/** Asks for the project's `run` command, saves it, and tries the task with it. */
export function RunCommandDialog({ task }: { task: Task }) {
  const settings = useRead("settings", { target: task.target }).data;
  const [typed, setTyped] = useState<string>();
  const command = typed ?? settings?.project.run ?? settings?.repository.run ?? "";
  const saving = useMutation({
    async mutationFn() {
      await request("set_setting", { key: ["project", "run"], value: command.trim() });
      void queries.invalidateQueries({ queryKey: ["settings"] });
    },
    onSuccess: () => void tryIt(task),
  });
  const ready = command.trim() !== "" && !saving.isPending;
  const close = () => setAttempt(task);
  return (
    <Modal title="How is this project run?" onClose={close}>
      <Form className="pane" ready={ready} onSend={() => saving.mutate()}>
        <div className="modal-body stack">
          <Field label="Command">
            <Input
              autoFocus
              className="input mono"
              placeholder="npm run dev -- --port $PORT"
              value={command}
              onText={setTyped}
            />
          </Field>
          <p className="muted small">
            It runs in a copy of the task’s work, and must listen on <code>$PORT</code>. Each task has a port of its
            own, so several can run side by side.
          </p>
          <Refusal error={saving.error} />
        </div>
        <div className="footer row">
          <span className="grow muted small">It is saved for this project.</span>
          <Button kind="quiet" onClick={close}>
            Cancel
          </Button>
          <Button kind="primary" type="submit" disabled={!ready}>
            Save and run
          </Button>
        </div>
      </Form>
    </Modal>
  );
}
