import { expect, onTestFinished, test, vi } from "vitest";
import { coalesce } from "./coalesce";

test("a burst runs once at its start and once after its end", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const work = vi.fn(async () => {});
  const request = coalesce(50, work);
  for (let n = 0; n < 100; n++) request();
  expect(work).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(2);
});
