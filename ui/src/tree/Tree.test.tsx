import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { beforeEach, expect, test, vi } from "vitest";
import { OverviewContext } from "../state/queries";
import { select } from "../state/remembered";
import { overview, show, task } from "../testing/fixtures";
import { clearFilter } from "./filter";
import { useSelection } from "./selection";
import { Tree } from "./Tree";

const server = { url: "http://localhost:4000", command: "npm start", started_at: 0, is_listening: true };
const tasks = [
  task("ash", { activity: "working", doing: "Bash: npm test", run_started_at: Date.now() - 125_000, server }),
  ...["beech", "cedar", "date"].map((id) => task(id)),
  ...["q1", "q2", "q3", "q4"].map((id) => task(id, { state: "queued" })),
];
const selection = () => [...(useSelection.getState().ids ?? [])].sort();
const row = (name: string) => screen.getByRole("treeitem", { name: new RegExp(name) });

beforeEach(() => {
  // The list draws only the rows that have room.
  vi.spyOn(HTMLElement.prototype, "clientHeight", "get").mockReturnValue(600);
  vi.spyOn(HTMLElement.prototype, "offsetHeight", "get").mockReturnValue(40);
  clearFilter();
  select("ash");
  show(
    <OverviewContext value={overview(tasks)}>
      <Tree />
    </OverviewContext>,
  );
});

test("a working row says what it is doing, for how long, and that its server runs", () => {
  expect(row("ash").textContent).toMatch(/Bash: npm test.*localhost:4000.*2m$/);
});

test("Ctrl-click adds to the task on screen, and Shift-click takes a range, with what is folded in it", async () => {
  const user = userEvent.setup();
  await user.keyboard("{Control>}");
  await user.click(row("cedar"));
  expect(selection()).toEqual(["ash", "cedar"]);
  await user.keyboard("{/Control}{Shift>}");
  await user.click(row("4 queued"));
  expect(selection()).toEqual(["ash", "cedar", "date", "q1", "q2", "q3", "q4"]);
  await user.click(row("date"));
  expect(selection()).toEqual(["ash", "cedar", "date"]);
});

test("the keyboard extends a selection, steps over a task and ticks another", async () => {
  screen.getByRole("tree").focus();
  await userEvent.keyboard("{Shift>}{ArrowDown}{/Shift}{ArrowDown}{ArrowDown} ");
  expect(selection()).toEqual(["ash", "beech", "date"]);
});

test("Select all takes what the filter shows, and opening a task ends the selection", async () => {
  await userEvent.type(screen.getByRole("textbox"), "queued");
  await userEvent.click(screen.getByRole("button", { name: "Select all" }));
  expect(selection()).toEqual(["q1", "q2", "q3", "q4"]);
  select("ash");
  expect(useSelection.getState().ids).toBeNull();
});
