import { expect, test, vi } from "vitest";
import { call } from "../api/backend";
import type { Activity, Event, State } from "../api/generated";
import { catchUp } from "./history";
import { extend, NO_HISTORY, ticks, timeIn, within } from "./spans";

const event = (at: number, state: State, activity: Activity | null = null): Event => ({
  seq: at,
  task: "a",
  state,
  activity,
  notable: false,
  at,
});

test("events become spans, with no bar while a task is stopped, however the pages fall", () => {
  const events = [
    event(1, "queued"),
    event(10, "running", "starting"),
    event(12, "running", "working"),
    event(20, "running", "question"),
    event(50, "stopped"),
    event(60, "running", "working"),
    event(70, "review"),
  ];
  const history = extend(extend(NO_HISTORY, events.slice(0, 3)), events.slice(3));
  expect(history).toEqual(extend(NO_HISTORY, events));
  const pieces = within(history.spans.get("a") ?? [], { from: 15, to: 100 });
  expect((["queued", "working", "waiting", "review"] as const).map((phase) => timeIn(pieces, phase))).toEqual([
    0, 15, 30, 30,
  ]);
});

test("a full page of events is followed by a read of the next", async () => {
  const page = Array.from({ length: 10_000 }, (_, index) => event(index + 1, "queued"));
  vi.mocked(call)
    .mockResolvedValueOnce(page)
    .mockResolvedValueOnce([event(10_001, "review")]);
  const history = await catchUp(NO_HISTORY, "/shop");
  expect(call).toHaveBeenLastCalledWith("events", { cursor: 10_000 }, "/shop");
  expect(history.spans.get("a")?.map(({ phase }) => phase)).toEqual(["queued", "review"]);
});

test("ticks are few and inside the range, from seconds to years", () => {
  for (const length of [3e3, 9e4, 4e6, 2e8, 9e10]) {
    const range = { from: 1.7e12 + 123, to: 1.7e12 + 123 + length };
    const found = ticks(range, 6);
    expect(found.length).toBeGreaterThan(0);
    expect(found.length).toBeLessThanOrEqual(6);
    expect(found.filter(({ at }) => at < range.from || at > range.to)).toEqual([]);
  }
});
