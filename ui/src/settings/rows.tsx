// One line of the settings. Each saves by itself, and shows the engine's refusal where it happened.

import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { SetSetting } from "../api/generated";
import { Input, Select } from "../design/fields";
import { Prose, Refusal } from "../design/states";
import { queries, request } from "../state/queries";

export type Value = SetSetting["value"];
type About = { label: string; detail?: string };

export function Group({ title, text, children }: { title: string; text?: string; children: ReactNode }) {
  return (
    <section className="group" aria-label={title}>
      <h2>{title}</h2>
      {text && (
        <p className="muted small">
          <Prose text={text} />
        </p>
      )}
      <div className="group-rows">{children}</div>
    </section>
  );
}

type RowProps = About & { saved?: boolean; error?: unknown; children(id: string): ReactNode };

export function Row({ label, detail, saved, error, children }: RowProps) {
  const id = useId();
  return (
    <div className="setting">
      <div>
        <p className="row">
          <label htmlFor={id}>{label}</label>
          <span className="row small saved" data-tone="green" role="status">
            {saved && <Check />}
            {saved && "Saved"}
          </span>
        </p>
        {detail && (
          <p className="muted small">
            <Prose text={detail} />
          </p>
        )}
      </div>
      <div className="row control">{children(id)}</div>
      <Refusal error={error} />
    </div>
  );
}

export async function store(key: string[], value: Value) {
  await request("set_setting", { key, value });
  await queries.invalidateQueries({ queryKey: ["settings"] });
}

/** Empty text removes the key, which brings its default back. */
function useSaving(key: string[], parse: (text: string) => Value) {
  return useMutation({
    mutationFn: async (text: string) => store(key, text.trim() === "" ? null : parse(text.trim())),
  });
}

type SettingProps = About & { at: string[]; value: string; parse?(text: string): Value };

export function TextSetting(props: SettingProps & { placeholder?: string; short?: boolean }) {
  const { at, value, parse = String, placeholder, short, ...about } = props;
  const [typed, setTyped] = useState<string>();
  const saving = useSaving(at, parse);
  function save() {
    if (typed === undefined || saving.isPending) return;
    if (typed === value) return edit(undefined);
    saving.mutate(typed, { onSuccess: () => setTyped(undefined) });
  }
  function edit(text: string | undefined) {
    saving.reset();
    setTyped(text);
  }
  return (
    <Row {...about} saved={saving.isSuccess} error={saving.error}>
      {(id) => (
        <Input
          id={id}
          className={short ? "input short" : "input mono"}
          aria-invalid={saving.isError}
          placeholder={placeholder}
          value={typed ?? value}
          onText={edit}
          onBlur={save}
          onKeyDown={({ key }) => (key === "Enter" ? save() : key === "Escape" && edit(undefined))}
        />
      )}
    </Row>
  );
}

/** Text that is not a whole number goes to the engine as it is, and the engine says what is wrong. */
export const whole = (text: string) => (/^\d+$/.test(text) ? Number(text) : text);

export function ChoiceSetting({ at, value, parse = String, choices, ...about }: SettingProps & { choices: Choices }) {
  const saving = useSaving(at, parse);
  return (
    <Row {...about} saved={saving.isSuccess} error={saving.error}>
      {(id) => (
        <Select id={id} value={saving.isPending ? saving.variables : value} onText={saving.mutate}>
          <Options of={choices} />
        </Select>
      )}
    </Row>
  );
}

type Choices = Record<string, string>;

export const Options = ({ of }: { of: Choices }) =>
  Object.entries(of).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
