import { beforeEach, expect, test, vi } from "vitest";
import { call } from "../api/backend";
import type { Task } from "../api/generated";
import { task } from "../testing/fixtures";
import { bulkActions, changing, perform } from "./actions";

const working = task("working", { actions: ["stop", "close", "edit"], model: "opus" });
const queued = (id: string) => task(id, { state: "queued", actions: ["stop", "close", "edit", "prioritize"] });
const [first, second, third] = [queued("first"), queued("second"), queued("third")];
const landed = task("landed", { state: "landed", actions: ["close"] });
const all = [working, first, second, third, landed];

function run(label: string, tasks: Task[]) {
  const action = bulkActions(all).find((action) => action.label === label);
  if (!action) throw new Error(`No action is called ${label}`);
  return perform(action, tasks, "/shop");
}
const calls = () => vi.mocked(call).mock.calls.map(([method, params]) => [method, params]);

beforeEach(() => void vi.mocked(call).mockReset().mockResolvedValue(null));

test("tasks stop in one call, each refusal says why, and Undo resumes only those that stopped", async () => {
  vi.mocked(call).mockResolvedValueOnce([
    { id: "working", state: "review", ended: 0, survivors: [] },
    { id: "first", state: "stopped", ended: 0, survivors: [] },
  ]);
  const { refusals, undo } = await run("Stop agents", [working, first, landed]);
  expect(Object.fromEntries(refusals)).toEqual({
    working: "It had moved on by then, so there was nothing to stop.",
    landed: "Landed. Only a task that is queued or at work can be stopped.",
  });
  await undo?.();
  expect(vi.mocked(call).mock.calls).toEqual([
    ["stop", { tasks: ["working", "first"] }, "/shop"],
    ["resume", { task: "first" }, "/shop"],
  ]);
});

test("queued tasks close before working ones, and one that the engine refuses does not hold up the rest", async () => {
  vi.mocked(call).mockRejectedValueOnce({ code: "git", message: "Its folder is locked", hint: "Try again." });
  const { done, refusals } = await run("Close tasks", [working, first]);
  expect(calls()).toEqual([
    ["close", { task: "first" }],
    ["close", { task: "working" }],
  ]);
  expect([done, [...refusals]]).toEqual([[working], [["first", "Its folder is locked. Try again."]]]);
});

test("undoing a move puts back those that were ahead", async () => {
  await (await run("Move to front", [second])).undo?.();
  expect(calls()).toEqual([
    ["set_limits", { first: ["second"] }],
    ["set_limits", { first: ["first", "second"] }],
  ]);
});

test("undoing a change gives each task its own agent and model back, and a new check has no Undo", async () => {
  await (await perform(changing({ agent: "codex", model: "" }), [working, first], null)).undo?.();
  expect(calls().slice(2)).toEqual([
    ["edit", { task: "working", agent: "claude", model: "opus" }],
    ["edit", { task: "first", agent: "claude", model: "" }],
  ]);
  expect((await perform(changing({ check: "true" }), [first], null)).undo).toBeUndefined();
});
