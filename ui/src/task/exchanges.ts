// An answer reaches its agent as a message that repeats the question: "You asked: …". That "you" is the agent, so
// the window takes such a message apart and says who said what.

import type { Message, Sender, TaskDetail } from "../api/generated";

export type Answered = {
  question: string;
  answer: string | null;
  /** Another task of the batch asked it. */
  isShared: boolean;
  /** Null if that is not known. */
  by: Sender | null;
};

const OPENING = /^(You|Another task in your batch) asked: “(.*?)”\nThe answer(?: applies to you too)?: (.*)$/s;
const BETWEEN = /\n\n(?=You asked: “)/;

/** None, if the message is anything but answers. */
export function answersIn({ text, from }: Pick<Message, "text" | "from">): Answered[] {
  const answers: Answered[] = [];
  for (const part of text.split(BETWEEN)) {
    const [, asker, question, answer] = OPENING.exec(part) ?? [];
    if (question === undefined || answer === undefined) return [];
    answers.push({ question, answer, isShared: asker !== "You", by: from });
  }
  return answers;
}

/** Each question once, whether its answer went as a message or not, and the messages that are not answers. */
export function talkOf({ questions, messages, parent }: Pick<TaskDetail, "questions" | "messages" | "parent">) {
  const sent = messages.filter(({ receipt }) => receipt !== "withdrawn");
  const told = sent.flatMap(answersIn);
  const own = questions.map(({ question, answer }): Answered => {
    const index = told.findIndex((other) => other.question === question.trim());
    const [message] = index < 0 ? [] : told.splice(index, 1);
    return { question, answer, isShared: false, by: message?.by ?? (parent === null ? "human" : null) };
  });
  return { answered: [...own, ...told], others: sent.filter((message) => answersIn(message).length === 0) };
}
