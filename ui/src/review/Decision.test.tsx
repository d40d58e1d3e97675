import { renderHook, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { toast } from "sonner";
import { beforeEach, expect, test, vi } from "vitest";
import { call } from "../api/backend";
import type { InboxItem, Submission } from "../api/generated";
import { OverviewContext } from "../state/queries";
import { useRemembered } from "../state/remembered";
import { item, overview, show, submission, task } from "../testing/fixtures";
import { useForgetLandedMessages } from "./commitMessage";
import { Decision } from "./Decision";

beforeEach(() => {
  useRemembered.setState({ drafts: {} });
  vi.mocked(call).mockReset().mockResolvedValue(null);
});

const decision = (id: string, shown: Submission = submission(1), inbox: InboxItem[] = []) => (
  <OverviewContext value={overview([], { inbox })}>
    <Decision key={id} task={task(id, { state: "review" })} submission={shown} comments={[]} approvable />
  </OverviewContext>
);
const approvals = () =>
  vi.mocked(call).mock.calls.flatMap(([method, params]) => (method === "approve" ? [params] : []));
const approvable = () =>
  waitFor(() => expect(screen.getByRole("button", { name: "Approve" })).toHaveProperty("disabled", false));
const editor = () => screen.getByRole("textbox", { name: "Commit message" });
async function write(text: string) {
  await userEvent.keyboard("s");
  await userEvent.clear(editor());
  await userEvent.keyboard(text);
}

test.each([submission(1), { ...submission(1), message: null }])(
  "a message only looked at is not sent",
  async (shown) => {
    show(decision("a", shown));
    await approvable();
    await userEvent.keyboard("s");
    expect(editor()).toHaveProperty("value", shown.message ?? "");
    await userEvent.keyboard("x{Backspace}{Escape}{Control>}{Enter}{/Control}");
    expect(approvals()).toStrictEqual([{ task: "a", submission: 1, undo_ms: 4000 }]);
  },
);

test("typing approves nothing, and the edit waits while another task is approved", async () => {
  const { rerender } = show(decision("a"));
  await approvable();
  await write("a cart{Enter}{Enter}a body{Tab}a");
  expect(approvals()).toEqual([]);

  rerender(decision("b"));
  await approvable();
  await userEvent.keyboard("{Control>}{Enter}{/Control}");
  rerender(decision("a", submission(2)));
  screen.getByText("Edited for submission 1");
  await approvable();
  await userEvent.keyboard("{Control>}{Enter}{/Control}");
  expect(approvals()).toEqual([
    { task: "b", submission: 1, undo_ms: 4000 },
    { task: "a", submission: 2, undo_ms: 4000, message: "a cart\n\na body" },
  ]);

  expect(useRemembered.getState().drafts).not.toEqual({});
  renderHook(() => useForgetLandedMessages([task("a", { state: "landed" })]));
  expect(useRemembered.getState().drafts).toEqual({});
});

test("an emptied message is not approved, and the edit can be discarded", async () => {
  show(decision("a"));
  await approvable();
  await write(" {Control>}{Enter}{/Control}{Escape}a");
  expect(approvals()).toEqual([]);
  await userEvent.click(screen.getByText("The commit message is empty"));
  await userEvent.click(screen.getByRole("button", { name: "Discard my edit" }));
  expect(editor()).toHaveProperty("value", "Subject 1\n\nBody 1");
});

test("a hook's refusal leads to the editor, and stays in sight there", async () => {
  const text =
    "The repository's commit-msg hook refused the message “Subject 1”:\nNo ticket\nGive it one that passes: `coppice approve a --message TEXT`.";
  show(decision("a", submission(1), [item(1, { kind: "notice", text })]));
  await userEvent.click(screen.getByRole("button", { name: "Edit the message" }));
  expect(document.activeElement).toBe(editor());
  expect(screen.getByRole("status").textContent).toMatch(/No ticket$/);
});

test.each(["before", "after"])("a refusal that comes %s its task leaves the screen is not lost", async (when) => {
  const error = { code: "wrong_state", message: "It was not approved", hint: "Look again." };
  const told = vi.spyOn(toast, "error").mockClear();
  let refuse = () => {};
  vi.mocked(call).mockReturnValue(new Promise((_, reject) => (refuse = () => reject(error))));
  const { rerender } = show(decision(when));
  await approvable();
  await userEvent.keyboard("{Control>}{Enter}{/Control}");
  if (when === "before") {
    refuse();
    await screen.findByText(error.message);
  }
  rerender(decision("next"));
  refuse();
  await waitFor(() => expect(told).toHaveBeenCalledOnce());
  expect(screen.queryByRole("alert")).toBeNull();
  rerender(decision(when, submission(2)));
  expect(screen.getByRole("alert").textContent).toContain(error.message);
});

test("an approval asks first if I have comments that were not sent", async () => {
  const comment = { id: 1, path: "a", line: 1, side: "new", quote: "", suggested_by: null, text: "No!" } as const;
  show(
    <OverviewContext value={overview([])}>
      <Decision task={task("c")} submission={submission(1)} comments={[comment]} approvable />
    </OverviewContext>,
  );
  await approvable();
  await userEvent.keyboard("{Control>}{Enter}{/Control}{Control>}{Enter}{/Control}");
  expect(approvals()).toEqual([]);
  await userEvent.click(screen.getByRole("button", { name: "Land it as it is" }));
  expect(approvals()).toHaveLength(1);
});
