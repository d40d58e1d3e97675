import { expect, test } from "vitest";
import type { PlanEntry } from "../api/generated";
import { chooseAmong } from "./ticking";

const plan = (path: string, ...after: string[]): PlanEntry => ({
  path,
  title: path,
  after,
  warnings: [],
  skip: null,
  state: null,
});

test("a plan is held back by an unticked one that it depends on, also through others, but not by an existing task", () => {
  const plans = [plan("schema"), plan("api", "schema"), plan("page", "api"), plan("docs", "task-7"), plan("logo")];
  const { starting, lacking } = chooseAmong(plans, new Set(["api", "page", "docs"]));
  expect(starting.map(({ path }) => path)).toEqual(["docs"]);
  expect(Object.fromEntries(lacking)).toEqual({ api: ["schema"], page: ["schema"] });
});

test("plans that depend on each other do not hang the list", () => {
  expect(chooseAmong([plan("a", "b"), plan("b", "a")], new Set(["a"])).starting).toEqual([]);
});
