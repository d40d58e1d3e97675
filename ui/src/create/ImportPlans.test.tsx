import { screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { call } from "../api/backend";
import type { PlanEntry, PlanPreview } from "../api/generated";
import { OverviewContext } from "../state/queries";
import { overview, show } from "../testing/fixtures";
import { ImportPlans } from "./ImportPlans";

const plan = (name: string, skip: string | null, warnings: string[] = []): PlanEntry => ({
  path: `plans/${name}.md`,
  title: name,
  after: [],
  warnings,
  skip,
  state: null,
});
const other = (name: string, reason: string) => ({ path: `plans/${name}`, reason, task: null, changed: false });
const NOTE = "it looks like a note and not a plan; name the file to run it";

const previewOf = (paths: string[]): PlanPreview => ({
  plans: [
    plan("cart", null, ["it depends on “the API”, which names no plan or task"]),
    plan("old", "marked as done"),
    plan("sketch", "marked as a draft"),
    plan("notes", paths.includes("plans/notes.md") ? null : NOTE),
  ],
  rejected: [
    other("a.png", "it is not a Markdown file"),
    other("assets", "it is a subfolder, with over 500 files"),
    other("garbled.md", "its encoding is unknown"),
  ],
  template: "{plan}",
  example: "",
});

function open() {
  // The list draws only the rows that have room.
  vi.spyOn(HTMLElement.prototype, "clientHeight", "get").mockReturnValue(600);
  vi.spyOn(HTMLElement.prototype, "offsetHeight", "get").mockReturnValue(40);
  vi.mocked(call).mockImplementation(async (method, params) => {
    if (method === "preview_plans" && "plans" in params) return previewOf(params.plans ?? []);
    return method === "spawn" ? { batch: null, coordinator: null, tasks: [], skipped: [], warnings: [] } : null;
  });
  show(
    <OverviewContext value={overview([])}>
      <ImportPlans />
    </OverviewContext>,
  );
}
const click = async (name: string | RegExp) => userEvent.click(await screen.findByRole("button", { name }));
const rows = () => screen.getAllByRole("listitem").map((row) => row.textContent);

test("every file is listed with its fate, and only a finished plan is called done", async () => {
  open();
  await click("6 files and 1 folder");
  expect(rows()).toEqual([
    "garbled.mdIts encoding is unknownLeft out",
    "cartcart.mdIt depends on “the API”, which names no plan or taskWill run",
    "oldold.mdMarked as doneDone",
    "sketchsketch.mdMarked as a draftLeft out",
    "notesnotes.mdIt looks like a note and not a planLeft outRun anyway",
    "a.pngIt is not a Markdown fileLeft out",
    "assetsIt is a subfolder, with over 500 filesLeft out",
  ]);
  await click("6 left out");
  expect(rows()).toHaveLength(6);
  await click("1 will run");
  expect(rows()).toHaveLength(1);
});

test("only a file that is to run anyway is named, beside its folder", async () => {
  open();
  await click("Run anyway: notes.md");
  await screen.findByText("2 will run");
  await click("Undo: notes.md");
  await screen.findByText("1 will run");
  await click("Run anyway: notes.md");
  await click("Start 2 tasks");
  const sent = expect.objectContaining({ plans: ["plans", "plans/notes.md"] });
  await waitFor(() => expect(call).toHaveBeenCalledWith("spawn", sent, null));
});
