import "./inbox.css";
import { Square, SquareCheck } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import type { InboxItem, Task } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Form, Switch, TextArea } from "../design/fields";
import { Elapsed, plural } from "../design/figures";
import { Refusal } from "../design/states";
import { Words } from "../design/Words";
import { openMessageEditor, refusesMessage, withoutCliAdvice } from "../review/commitMessage";
import { useSettled } from "../state/cursor";
import { act, useRequest } from "../state/queries";
import { select, useDraft } from "../state/remembered";
import { forTheBatch, KINDS, ownWords, wantsAnswer } from "./kinds";
import { Report, Request } from "./Report";

type Props = {
  item: InboxItem;
  task: Task;
  /** Single keys answer. Only in the inbox, where they mean nothing else. */
  keyed?: boolean;
  /** Given while the terminal is out of sight. */
  onTerminal?(): void;
};

export function Answering({ item, task, keyed = false, onTerminal }: Props) {
  const [text, setText] = useDraft(`answer:${item.id}`);
  const [wholeBatch, setWholeBatch] = useState(false);
  const [general, setGeneral] = useState(false);
  const [ticked, setTicked] = useState<string[]>([]);
  const field = useRef<HTMLTextAreaElement>(null);
  const answering = useRequest("answer", () => setText(""));
  const ready = useSettled() && !answering.isPending && !answering.isSuccess;
  const answer = (answer: string) =>
    answering.mutate({ item: item.id, answer, whole_batch: wholeBatch, ...(general && { general }) });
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
    if (event.key !== "Enter" || !isPlain) return;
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
            {item.for_parent && " for its coordinator"}
          </span>
          <span>
            <Elapsed since={item.created_at} /> ago
          </span>
          {item.unblocks > 0 && <span>holds up {plural(item.unblocks, "task")}</span>}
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
        <Form className="composer" ready={ready && words !== ""} onSend={sendWords}>
          <TextArea
            ref={field}
            rows={Math.min(8, Math.max(question ? 2 : 1, text.split("\n").length))}
            aria-label="Your answer"
            placeholder={`${own.placeholder}${keyed ? ` (${spell(BINDINGS.other)})` : ""}`}
            value={text}
            onText={setText}
            onKeyDown={onFieldKey}
          />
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
