import { expect, test } from "vitest";
import type { Edge, PipelineRun } from "../api/generated";
import { task } from "../testing/fixtures";
import { place } from "./layout";
import { courseOf, shapeOf } from "./shape";

const edge = (from: number, to: number | null, kind: Edge["kind"] = "success", governor: string | null = null) => ({
  from,
  to,
  kind,
  governor,
  keyword: kind === "retry" ? "AGAIN" : null,
});

const run = (count: number, edges: Edge[], fields: Partial<PipelineRun> = {}): PipelineRun => ({
  id: "run",
  name: "run",
  description: "",
  progress: null,
  steps: Array.from({ length: count }, (_, index) => ({
    id: `s${index}`,
    agent: "sh",
    about: "",
    is_handler: false,
    retries: 0,
    max_retries: 3,
  })),
  edges,
  visits: [],
  usage: { input_tokens: null, output_tokens: null, cost_usd: null },
  budget_usd: null,
  deadline_at: null,
  warnings: [],
  ...fields,
});

test("a run that failed into a governor is at the governor, by the failure arrow", () => {
  const visits = [
    { task: "a", step: 0, governor: null },
    { task: "g", step: 0, governor: "Boss" },
  ];
  const governed = run(1, [edge(0, null, "success", "Boss"), edge(0, null, "failure", "Boss")], { visits });
  const shape = shapeOf(governed);
  const tasks = [task("a", { state: "failed" }), task("g")];
  const { at, taken } = courseOf(governed, shape, new Map(tasks.map((task) => [task.id, task])));
  expect(shape.nodes.map(({ kind }) => kind)).toEqual(["step", "governor", "end"]);
  expect([at, [...taken]]).toEqual([shape.nodes[1]?.key, ["1"]]);
});

test("a far step is reached through a jump, so that 100 steps with one handler stay narrow", () => {
  const edges = Array.from({ length: 99 }, (_, step) => [edge(step, step + 1), edge(step, 99, "failure")]).flat();
  const shape = shapeOf(run(100, edges));
  expect(shape.nodes[1]).toMatchObject({ kind: "jump", name: "s99" });
  expect(place(shape).width).toBeLessThan(1200);
});

test("100 steps with loops are laid out in order, with every arrow routed", () => {
  const edges = Array.from({ length: 100 }, (_, step) => [
    edge(step, step < 99 ? step + 1 : null),
    edge(step, step - (step % 5), "failure"),
    edge(step, step, "retry"),
  ]).flat();
  const { boxes, routes } = place(shapeOf(run(100, edges)));
  const tops = [...boxes.values()].map(({ top }) => top);
  expect(tops).toEqual([...new Set(tops)].sort((left, right) => left - right));
  expect([...routes.values()].filter(({ path }) => /^M[\d.,LQc -]+$/.test(path))).toHaveLength(300);
});
