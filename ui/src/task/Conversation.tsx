import { lazy, useState } from "react";
import type { Task, Turn } from "../api/generated";
import { Button } from "../design/Button";
import { Boundary } from "../design/states";
import { useRead } from "../state/queries";
import { TaskTerminal } from "../terminal/TaskTerminal";
import { Exchange } from "./Exchange";
import { answersIn } from "./exchanges";

const Markdown = lazy(() => import("../design/Markdown"));

/** A longer message to the agent, as its prompt usually is, starts folded. */
const LONGEST_OPEN = 400;

/** The terminal of a live agent, and the conversation of one that has ended: many clear their screen as they go. */
export function TerminalOrConversation({ task }: { task: Task }) {
  const hasEnded = task.run > 0 && !task.alive && task.activity !== "starting";
  const turns = useRead("transcript", { task: task.id }, { enabled: hasEnded, version: task.run }).data;
  const [wantsScreen, setWantsScreen] = useState(false);
  if (!hasEnded || !turns?.length) return <TaskTerminal task={task} />;
  return (
    <>
      <div className="row conversation-bar">
        <span className="grow muted small">The agent is not running.</span>
        <Button kind="quiet" onClick={() => setWantsScreen(!wantsScreen)}>
          {wantsScreen ? "Show the conversation" : "Show its last screen"}
        </Button>
      </div>
      {wantsScreen ? (
        <TaskTerminal task={task} />
      ) : (
        <Boundary what="the conversation">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <section className="scroll conversation" aria-label="Conversation" tabIndex={0}>
            {turns.map((turn, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a conversation only grows
              <Part key={index} {...turn} />
            ))}
          </section>
        </Boundary>
      )}
    </>
  );
}

function Part({ from, text }: Turn) {
  if (from === "agent") return <Markdown text={text} />;
  if (from === "tool") return <p className="tool clip mono muted small">● {text}</p>;
  const answers = answersIn({ text, from: "human" });
  if (answers.length > 0) {
    return (
      <div className="told stack">
        {answers.map((answered) => (
          // A transcript does not say who answered.
          <Exchange key={answered.question} {...answered} by={null} />
        ))}
      </div>
    );
  }
  if (text.length <= LONGEST_OPEN) return <p className="told verbatim">{text}</p>;
  return (
    <details className="told">
      <summary className="clip">{text.slice(0, LONGEST_OPEN)}</summary>
      <p className="verbatim">{text}</p>
    </details>
  );
}
