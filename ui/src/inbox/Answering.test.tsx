import { fireEvent, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { call } from "../api/backend";
import { item, show, task } from "../testing/fixtures";
import { Answering } from "./Answering";

const asking = task("a", { batch: "b" });
const settled = () =>
  waitFor(() => expect(screen.getByRole("button", { name: "Red" })).toHaveProperty("disabled", false));

test("a key pressed as the question appears answers nothing; a later one can answer the whole batch", async () => {
  show(<Answering item={item(1)} task={asking} keyed />);
  fireEvent.keyDown(document.body, { key: "1" });
  await settled();
  await userEvent.keyboard("b2");
  await waitFor(() => expect(call).toHaveBeenCalled());
  expect(vi.mocked(call).mock.calls).toEqual([["answer", { item: 1, answer: "Blue", whole_batch: true }, null]]);
});

test("a refused answer shows why, and keeps what was typed", async () => {
  vi.mocked(call).mockRejectedValue({ code: "engine_unavailable", message: "No engine", hint: "Try again." });
  show(<Answering item={item(2)} task={asking} keyed />);
  await settled();
  await userEvent.keyboard("o1 green{Enter}");
  expect((await screen.findByRole("alert")).textContent).toBe("No engineTry again.");
  expect(screen.getByRole("textbox")).toHaveProperty("value", "1 green");
});

test("words typed at a permission prompt refuse it, even if they name an option", async () => {
  show(<Answering item={item(4, { kind: "permission", options: ["Red", "No"] })} task={asking} keyed />);
  await settled();
  await userEvent.keyboard("o1{Enter}");
  expect(vi.mocked(call).mock.calls).toEqual([["answer", { item: 4, answer: "No: 1", whole_batch: false }, null]]);
});

test("a permission prompt whose menu is unknown takes no free text and no answer for the batch", () => {
  show(<Answering item={item(3, { kind: "permission", options: [] })} task={asking} keyed />);
  expect([screen.queryByRole("textbox"), screen.queryByRole("switch")]).toEqual([null, null]);
});

test.each(["2 spaces please", "use 1", "port 2{Enter}"])(
  "typing “%s” with nothing focused answers nothing",
  async (text) => {
    show(<Answering item={item(5)} task={asking} keyed />);
    await settled();
    vi.useFakeTimers();
    for (const key of text.replace("{Enter}", "\n"))
      fireEvent.keyDown(document.body, { key: key === "\n" ? "Enter" : key });
    await vi.runOnlyPendingTimersAsync();
    vi.useRealTimers();
    expect(call).not.toHaveBeenCalled();
  },
);

test("Shift-Enter starts a new line of the answer", async () => {
  show(<Answering item={item(6)} task={asking} keyed />);
  await settled();
  await userEvent.keyboard("ofirst{Shift>}{Enter}{/Shift}second{Enter}");
  expect(vi.mocked(call).mock.calls).toMatchObject([["answer", { answer: "first\nsecond" }, null]]);
});
