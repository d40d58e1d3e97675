import { ChevronDown } from "lucide-react";
import { Switch as Primitive } from "radix-ui";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId } from "react";

export function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label className="field">
      <span className="label">{label}</span>
      {children}
    </label>
  );
}

type Text<Tag extends "input" | "textarea" | "select"> = ComponentProps<Tag> & { onText(text: string): void };

export const Input = ({ onText, ...rest }: Text<"input">) => (
  <input
    className="input"
    spellCheck={false}
    autoComplete="off"
    onChange={(event) => onText(event.target.value)}
    {...rest}
  />
);

export const TextArea = ({ onText, ...rest }: Text<"textarea">) => (
  <textarea className="input" onChange={(event) => onText(event.target.value)} {...rest} />
);

export const Select = ({ onText, ...rest }: Text<"select">) => (
  <span className="select">
    <select className="input" onChange={(event) => onText(event.target.value)} {...rest} />
    <ChevronDown />
  </span>
);

type SwitchProps = { label: string; detail?: string; on: boolean; onChange(on: boolean): void };

export function Switch({ label, detail, on, onChange }: SwitchProps) {
  const id = useId();
  return (
    <div className="row">
      <Primitive.Root id={id} className="switch" checked={on} onCheckedChange={onChange}>
        <Primitive.Thumb />
      </Primitive.Root>
      <label htmlFor={id}>{label}</label>
      {detail && <span className="muted small clip">{detail}</span>}
    </div>
  );
}

/** A form that Ctrl-Enter (⌘-Enter) also sends, from any of its fields. */
export function Form({ onSend, ready, ...rest }: ComponentProps<"form"> & { onSend(): void; ready: boolean }) {
  function send(event: { preventDefault(): void }) {
    event.preventDefault();
    if (ready) onSend();
  }
  const onKeyDown = (event: KeyboardEvent) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && send(event);
  return <form noValidate onSubmit={send} onKeyDown={onKeyDown} {...rest} />;
}
