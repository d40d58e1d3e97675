// Settings that are a list of names, each with one value.

import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "../design/Button";
import { Form, Input } from "../design/fields";
import { Refusal } from "../design/states";
import { store, TextSetting, type Value } from "./rows";

type Props = {
  at: string[];
  entries: Record<string, string | number>;
  noun: string;
  /** A name and a value, as examples. */
  example: [string, string];
  parse?(text: string): Value;
};

export function Entries({ at, entries, noun, example, parse = String }: Props) {
  const [typed, setName] = useState("");
  const [value, setValue] = useState("");
  const name = typed.trim();
  const adding = useMutation({
    mutationFn: () => store([...at, name], parse(value.trim())),
    onSuccess() {
      setName("");
      setValue("");
    },
  });
  const exists = Object.hasOwn(entries, name) && !adding.isPending;
  const ready = name !== "" && value.trim() !== "" && !exists && !adding.isPending;
  return (
    <>
      {Object.entries(entries).map(([name, value]) => (
        <TextSetting key={name} at={[...at, name]} label={name} parse={parse} value={String(value)} />
      ))}
      <Form className="setting-note variable" ready={ready} onSend={adding.mutate}>
        <Input aria-label={`New ${noun}`} placeholder={example[0]} value={typed} onText={setName} />
        <Input aria-label={`Value of the new ${noun}`} placeholder={example[1]} value={value} onText={setValue} />
        <Button type="submit" icon={Plus} aria-label={`Add the ${noun}`} disabled={!ready}>
          Add
        </Button>
        {exists && <p data-tone="amber">{name} is there already. Edit it above.</p>}
        <Refusal error={adding.error} />
      </Form>
    </>
  );
}
