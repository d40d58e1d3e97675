// An agent's or a sandbox's variables. They often hold keys, so a value is masked until it is asked for.

import { useMutation } from "@tanstack/react-query";
import { Eye, EyeOff, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { Button, IconButton } from "../design/Button";
import { Form, Input } from "../design/fields";
import { Refusal } from "../design/states";
import { act, queries, request } from "../state/queries";

const NAME = /^[^=\s]+$/;

export function Environment({ at, env }: { at: string[]; env: Record<string, string> }) {
  return (
    <div className="setting environment">
      <p className="figure">Environment</p>
      <div className="variables">
        {Object.entries(env).map(([name, value]) => (
          <Variable key={name} at={at} name={name} value={value} />
        ))}
        <NewVariable at={at} taken={Object.keys(env)} />
      </div>
    </div>
  );
}

/** Unlike other settings, a value is stored as it is typed, even if it is empty. */
function useVariable(at: string[], name: string, onSuccess: () => void) {
  return useMutation({
    async mutationFn(value: string) {
      await request("set_setting", { key: [...at, name], value });
      await queries.invalidateQueries({ queryKey: ["settings"] });
    },
    onSuccess,
  });
}

function Variable({ at, name, value }: { at: string[]; name: string; value: string }) {
  const [typed, setTyped] = useState<string>();
  const [shown, setShown] = useState(false);
  const saving = useVariable(at, name, () => setTyped(undefined));
  const save = () => typed !== undefined && !saving.isPending && saving.mutate(typed);
  async function remove() {
    const key = [...at, name];
    if ((await act("set_setting", { key, value: null })) === undefined) return;
    toast(`Removed ${name}`, { action: { label: "Undo", onClick: () => act("set_setting", { key, value }) } });
  }
  return (
    <div className="variable">
      <code className="clip" title={name}>
        {name}
      </code>
      <Input
        className="input mono"
        type={shown ? "text" : "password"}
        aria-label={`Value of ${name}`}
        value={typed ?? value}
        onText={setTyped}
        onBlur={save}
        onKeyDown={({ key }) => (key === "Enter" ? save() : key === "Escape" && setTyped(undefined))}
      />
      <span className="row">
        <IconButton
          icon={shown ? EyeOff : Eye}
          label={`${shown ? "Hide" : "Show"} ${name}`}
          onClick={() => setShown(!shown)}
        />
        <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />
      </span>
      <Refusal error={saving.error} />
    </div>
  );
}

function NewVariable({ at, taken }: { at: string[]; taken: string[] }) {
  const [typed, setName] = useState("");
  const [value, setValue] = useState("");
  const name = typed.trim();
  const adding = useVariable(at, name, () => {
    setName("");
    setValue("");
  });
  const exists = taken.includes(name) && !adding.isPending;
  const ready = NAME.test(name) && !exists && !adding.isPending;
  return (
    <Form className="variable" ready={ready} onSend={() => adding.mutate(value)}>
      <Input className="input mono" aria-label="New variable" placeholder="NAME" value={typed} onText={setName} />
      <Input
        className="input mono"
        type="password"
        aria-label="New value"
        placeholder="Value"
        value={value}
        onText={setValue}
      />
      <Button type="submit" icon={Plus} aria-label="Add the variable" disabled={!ready}>
        Add
      </Button>
      {exists && <p data-tone="amber">{name} is set already. Edit it above.</p>}
      {name !== "" && !NAME.test(name) && <p data-tone="amber">A name cannot have a space or “=” in it.</p>}
      <Refusal error={adding.error} />
    </Form>
  );
}
