import { MessagesSquare } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Message, Receipt, Sender, Task } from "../api/generated";
import { SEND_KEYS } from "../commands/keys";
import { Button } from "../design/Button";
import { Form, TextArea } from "../design/fields";
import { Elapsed, plural } from "../design/figures";
import { Empty, Pending, Prose, Refusal } from "../design/states";
import { act, useRead, useRequest } from "../state/queries";
import { useDraft } from "../state/remembered";
import { Exchange } from "./Exchange";
import { answersIn } from "./exchanges";
import { sentence, type Tone } from "./status";

export const SENDERS: Record<Sender, string> = { human: "You", coordinator: "Coordinator", coppice: "Coppice" };
const TONES: Record<Receipt, Tone> = { queued: "amber", delivered: "green", unconfirmed: "red", withdrawn: "grey" };

export function Messages({ task }: { task: Task }) {
  const detail = useRead("task", { task: task.id });
  const messages = detail.data?.messages;
  const count = messages?.length;
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    if (count) list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [count]);
  return (
    <>
      {!messages && <Pending read={detail} what="messages" />}
      {count === 0 && (
        <Empty
          icon={MessagesSquare}
          title="No messages"
          text="A message is kept until the agent can take it, and its receipt says whether it did."
        />
      )}
      {!!count && (
        <ol ref={list} className="scroll messages">
          {messages?.map((message) => (
            <MessageCard key={message.id} message={message} />
          ))}
        </ol>
      )}
      <Composer task={task} />
    </>
  );
}

function MessageCard({ message }: { message: Message }) {
  const params = { message: message.id };
  const answers = answersIn(message);
  return (
    <li className="message">
      <div className="row">
        <strong>{answers.length > 0 ? plural(answers.length, "answer") : SENDERS[message.from]}</strong>
        <span className="grow muted small">
          <Elapsed since={message.created_at} /> ago
        </span>
        <span className="tag" data-tone={TONES[message.receipt]}>
          {sentence(message.receipt)}
        </span>
      </div>
      {answers.map((answered, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a message does not change
        <Exchange key={index} {...answered} />
      ))}
      {answers.length === 0 && (
        <p className="verbatim">{message.from === "coppice" ? <Prose text={message.text} /> : message.text}</p>
      )}
      {(message.reason || message.receipt === "queued") && (
        <div className="row">
          <span className="grow muted small">{sentence(message.reason)}</span>
          {message.receipt === "queued" && (
            <>
              <Button kind="quiet" onClick={() => act("withdraw", params)}>
                Withdraw
              </Button>
              <Button title="Type it into the agent’s terminal now" onClick={() => act("deliver", params)}>
                Send now
              </Button>
            </>
          )}
        </div>
      )}
    </li>
  );
}

function Composer({ task }: { task: Task }) {
  const [text, setText] = useDraft(`message:${task.id}`);
  const send = useRequest("send", () => setText(""));
  const ready = text.trim() !== "" && !send.isPending;
  return (
    <Form className="footer stack" ready={ready} onSend={() => send.mutate({ task: task.id, text })}>
      <Refusal error={send.error} />
      <div className="composer">
        <TextArea
          rows={2}
          aria-label="Message"
          placeholder="Message the agent…"
          readOnly={send.isPending}
          value={text}
          onText={setText}
        />
        <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
          Send
        </Button>
      </div>
    </Form>
  );
}
