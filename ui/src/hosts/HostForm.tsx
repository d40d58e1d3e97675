import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, type Host } from "../api/backend";
import type { HostSettings } from "../api/generated";
import { Button } from "../design/Button";
import { Field, Form, Input } from "../design/fields";
import { Refusal } from "../design/states";
import { joinWords, splitWords } from "../settings/words";

/** Hosts belong to this machine's `config.toml`, whichever project is on screen. Null removes one. */
export const storeHost = (name: string, value: HostSettings | null) =>
  call("set_setting", { key: ["hosts", name], value }, null);

type Props = { host?: Host; taken: string[]; onDone?(): void };

/** Edits `host`, or adds one. */
export function HostForm({ host, taken, onDone }: Props) {
  const [typedName, setName] = useState(host?.name ?? "");
  const [command, setCommand] = useState(joinWords(host?.settings.command ?? []));
  const [repo, setRepo] = useState(host?.settings.repo ?? "");
  const name = typedName.trim();
  const usual = joinWords(["ssh", name || "box"]);
  const saving = useMutation({
    mutationFn: async () =>
      storeHost(name, { command: splitWords(command.trim() || usual), repo: repo.trim() || null }),
    onSuccess: onDone,
  });
  const exists = !host && !saving.isPending && taken.includes(name);
  const ready = name !== "" && !exists && !saving.isPending;
  return (
    <Form className="host stack" aria-label={host ? `Edit ${name}` : "New host"} ready={ready} onSend={saving.mutate}>
      <div className="host-fields">
        <Field label="Name">
          <Input autoFocus={!host} placeholder="box" disabled={!!host} value={typedName} onText={setName} />
        </Field>
        <Field label="Default repository (optional)">
          <Input className="input mono" placeholder="~/shop" value={repo} onText={setRepo} />
        </Field>
        <Field label="Command that reaches it">
          <Input autoFocus={!!host} className="input mono" placeholder={usual} value={command} onText={setCommand} />
        </Field>
      </div>
      {exists && <p data-tone="amber">{name} is there already. Edit it above.</p>}
      <Refusal error={saving.error} />
      <div className="row">
        <p className="grow muted small">
          Like <code>ssh box</code> or <code>podman exec -i dev</code>, with no password.
        </p>
        {taken.length > 0 && (
          <Button kind="quiet" onClick={onDone}>
            Cancel
          </Button>
        )}
        <Button kind="primary" type="submit" disabled={!ready}>
          {host ? "Save" : "Add host"}
        </Button>
      </div>
    </Form>
  );
}
