import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { show, task } from "../testing/fixtures";
import { Lane } from "./Lane";

test("a lane gives its working time and cost, and its bar in words", () => {
  const usage = { input_tokens: 1, output_tokens: 1, cost_usd: 0.314 };
  const pieces = [
    { phase: "working", from: 0, to: 120_000 },
    { phase: "waiting", from: 120_000, to: 150_000 },
    { phase: "working", from: 150_000, to: 210_000 },
  ] as const;
  show(<Lane task={task("a", { usage })} pieces={[...pieces]} range={{ from: 0, to: 300_000 }} marks={[]} selected />);
  expect(screen.getByRole("option").textContent).toContain("3m$0.31");
  expect(screen.getByRole("img", { name: "Working 3m, Needs an answer 30s" }).children).toHaveLength(3);
});
