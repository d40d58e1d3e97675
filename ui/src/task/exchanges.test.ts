import { expect, test } from "vitest";
import type { Message } from "../api/generated";
import { answersIn, talkOf } from "./exchanges";

const message = (text: string, fields: Partial<Message> = {}): Message => ({
  id: 1,
  task: "a",
  from: "human",
  text,
  receipt: "delivered",
  reason: null,
  created_at: 0,
  ...fields,
});

test("answers that went as one message are told apart, and any other message is left whole", () => {
  const text = "You asked: “Is “A” right?”\nThe answer: Yes.\n\nTruly.\n\nYou asked: “And\nB?”\nThe answer: No";
  expect(answersIn(message(text))).toMatchObject([
    { question: "Is “A” right?", answer: "Yes.\n\nTruly." },
    { question: "And\nB?", answer: "No" },
  ]);
  expect(answersIn(message("You asked: “A?” and I forgot"))).toEqual([]);
});

test("each question is listed once, with who answered it", () => {
  const { answered, others } = talkOf({
    parent: null,
    questions: [
      { item: 1, question: "A?", answer: "a" },
      { item: 2, question: "B?\n", answer: "b" },
    ],
    messages: [
      message("You asked: “B?”\nThe answer: b", { receipt: "withdrawn" }),
      message("You asked: “B?”\nThe answer: b", { from: "coordinator" }),
      message("Another task in your batch asked: “C?”\nThe answer applies to you too: c"),
      message("Use tabs"),
    ],
  });
  expect(answered.map(({ answer, by, isShared }) => [answer, by, isShared])).toEqual([
    ["a", "human", false],
    ["b", "coordinator", false],
    ["c", "human", true],
  ]);
  expect(others).toMatchObject([{ text: "Use tabs" }]);
});
