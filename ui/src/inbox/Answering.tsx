import "./inbox.css";
import { Square, SquareCheck } from "lucide-react";
import { type KeyboardEvent, useLayoutEffect, useRef, useState } from "react";
import { toast } from "sonner";
import type { Answer, Answered, InboxItem, Task } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Form, Switch, TextArea } from "../design/fields";
import { Elapsed, plural } from "../design/figures";
import { Refusal } from "../design/states";
import { Words } from "../design/Words";
import { usePhone } from "../phone/size";
import { openMessageEditor, refusesMessage, withoutCliAdvice } from "../review/commitMessage";
import { useSettled } from "../state/cursor";
import { act, useRequest } from "../state/queries";
import { select, useDraft } from "../state/remembered";
import { dependants, firstLine, forTheBatch, KINDS, ownWords, wantsAnswer } from "./kinds";
import { Report, Request } from "./Report";

type Props = {
  item: InboxItem;
  task: Task;
  /** Single keys answer. Only in the inbox, where they mean nothing else. */
  keyed?: boolean;
  /** The answer has a column to itself. */
  roomy?: boolean;
  /** Given while the terminal is out of sight. */
  onTerminal?(): void;
};

function acknowledge({ title }: Task, { answer, general }: Answer, { items, missed }: Answered) {
  const notes = [
    firstLine(answer).slice(0, 80),
    items.length > 1 && `Also sent to ${plural(items.length - 1, "other")}`,
    missed.length > 0 && `${missed.length} could not be answered`,
    general && "Now a decision for the project",
  ];
  toast(`Answered “${title}”`, { id: "answered", description: notes.filter(Boolean).join(" · "), duration: 3000 });
}

/** It only grows, up to its `max-height`, so that what is below it does not jump while a line is deleted. */
function fitToText(field: HTMLTextAreaElement | null) {
  if (field && field.scrollHeight > field.clientHeight)
    field.style.height = `${field.scrollHeight + field.offsetHeight - field.clientHeight}px`;
}

export function Answering({ item, task, keyed = false, roomy = false, onTerminal }: Props) {
  const [text, setText] = useDraft(`answer:${item.id}`);
  const [wholeBatch, setWholeBatch] = useState(false);
  const [general, setGeneral] = useState(false);
  const [ticked, setTicked] = useState<string[]>([]);
  const field = useRef<HTMLTextAreaElement>(null);
  const isPhone = usePhone();
  const sent = useRef<Answer>(undefined);
  const answering = useRequest("answer", (answered) => {
    setText("");
    // The inbox moves on at once, so nothing else shows what was sent.
    if (keyed && sent.current) acknowledge(task, sent.current, answered);
  });
  useLayoutEffect(() => fitToText(field.current));
  const ready = useSettled() && !answering.isPending && !answering.isSuccess;
  function answer(answer: string) {
    sent.current = { item: item.id, answer, whole_batch: wholeBatch, ...(general && { general }) };
    answering.mutate(sent.current);
  }
  const tick = (option: string) =>
    setTicked(item.options.filter((other) => ticked.includes(other) !== (other === option)));
  const choose = item.multiple ? tick : answer;
  const words = [...ticked, text.trim()].filter(Boolean).join("; ");
  const dismiss = () => act("dismiss", { item: item.id });
  const question = item.kind === "question";
  const shareable = wantsAnswer(item) && task.batch !== null && (question || item.options.length > 0);
  const own = ownWords(item);
  const sendWords = () => answer(`${own?.start ?? ""}${words}`);
  const refused = !wantsAnswer(item) && refusesMessage(task, item.text);
  const reviewable = keyed && item.kind === "notice" && task.state === "review" && !refused;
  const editMessage = () => openMessageEditor(task);

  function onFieldKey(event: KeyboardEvent) {
    if (event.key === "Escape") field.current?.blur();
    const isPlain = !event.shiftKey && !event.ctrlKey && !event.metaKey && !event.nativeEvent.isComposing;
    // A phone's keyboard has no Shift-Enter, so there Enter starts a new line.
    if (event.key !== "Enter" || !isPlain || isPhone) return;
    event.preventDefault();
    field.current?.form?.requestSubmit();
  }

  useCommands([
    ...item.options.slice(0, 9).map((option, index) => ({
      label: `Answer: ${option}`,
      group: "Inbox",
      key: `${index + 1}`,
      decides: !item.multiple,
      when: keyed && ready,
      run: () => choose(option),
    })),
    {
      label: "Send the ticked options",
      group: "Inbox",
      key: "Enter",
      when: keyed && ready && ticked.length > 0,
      run: () => answer(words),
    },
    { ...BINDINGS.general, when: keyed && question, run: () => setGeneral(!general) },
    { ...BINDINGS.dismiss, when: keyed && ready && !wantsAnswer(item), run: dismiss },
    { ...BINDINGS.commitMessage, when: keyed && refused, run: editMessage },
    { ...BINDINGS.other, when: keyed && own !== null, run: () => field.current?.focus() },
    { ...BINDINGS.wholeBatch, when: keyed && shareable, run: () => setWholeBatch(!wholeBatch) },
  ]);

  const { label, tone } = KINDS[item.kind];
  return (
    <section className="answering stack" aria-label={label}>
      <div>
        <p className="facts muted small">
          <span data-tone={tone}>
            {label}
            {question && " from the agent"}
            {item.for_parent && " for its coordinator"}
          </span>
          <span>
            <Elapsed since={item.created_at} /> ago
          </span>
          {item.unblocks > 0 && <span>{dependants(item)}</span>}
        </p>
        <div className="asked">
          {item.kind === "permission" ? (
            <Request text={item.text} />
          ) : ["question", "idle", "comment"].includes(item.kind) ? (
            <Words text={item.text} />
          ) : item.kind === "dialog" || item.kind === "limit" ? (
            <p className="verbatim">{item.text}</p>
          ) : (
            <Report text={refused ? withoutCliAdvice(item.text) : item.text} />
          )}
        </div>
      </div>
      <Refusal error={answering.error} />
      {(item.options.length > 0 || !wantsAnswer(item)) && (
        <div className={item.descriptions.some(Boolean) ? "options described" : "options"}>
          {item.options.map((option, index) => (
            <Button
              key={option}
              disabled={!ready}
              aria-pressed={item.multiple ? ticked.includes(option) : undefined}
              onClick={() => choose(option)}
            >
              {keyed && index < 9 && <kbd aria-hidden>{index + 1}</kbd>}
              {item.multiple && (ticked.includes(option) ? <SquareCheck /> : <Square />)}
              <span>
                {option}
                {item.recommended.includes(option) && (
                  <span className="tag" data-tone="green">
                    Recommended
                  </span>
                )}
                {item.descriptions[index] && (
                  <span className="description muted small">{item.descriptions[index]}</span>
                )}
              </span>
            </Button>
          ))}
          {refused && (
            <Button keys={keyed ? spell(BINDINGS.commitMessage) : undefined} onClick={editMessage}>
              Edit the message
            </Button>
          )}
          {reviewable && <Button onClick={() => select(task.id, "changes")}>Review it</Button>}
          {!wantsAnswer(item) && (
            <Button kind="quiet" keys={keyed ? spell(BINDINGS.dismiss) : undefined} disabled={!ready} onClick={dismiss}>
              Dismiss
            </Button>
          )}
        </div>
      )}
      {own && (
        <Form className={roomy ? "composer roomy" : "composer"} ready={ready && words !== ""} onSend={sendWords}>
          <TextArea
            ref={field}
            rows={isPhone ? 1 : roomy ? 6 : question ? 2 : 1}
            aria-label="Your answer"
            placeholder={`${own.placeholder}${keyed && !isPhone ? ` (${spell(BINDINGS.other)})` : ""}`}
            value={text}
            onText={setText}
            onKeyDown={onFieldKey}
          />
          {roomy && <span className="grow muted small composer-hint">Enter sends. Shift-Enter starts a new line.</span>}
          <Button type="submit" disabled={!ready || words === ""}>
            {own.verb}
          </Button>
        </Form>
      )}
      {shareable && <Switch {...forTheBatch(item)} on={wholeBatch} onChange={setWholeBatch} />}
      {question && (
        <Switch
          label="Decide for the project"
          detail="Every task that starts later is told"
          on={general}
          onChange={setGeneral}
        />
      )}
      {wantsAnswer(item) && !question && item.options.length === 0 && (
        <p className="row muted">
          Answer this in the agent’s terminal.
          {onTerminal && <Button onClick={onTerminal}>Show the terminal</Button>}
        </p>
      )}
    </section>
  );
}
