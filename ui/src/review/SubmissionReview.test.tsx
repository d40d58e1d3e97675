// Loaded here, so that no test has to wait for it.
import "../diff/DiffViewer";
import { screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { call } from "../api/backend";
import type { Changes } from "../api/generated";
import { changes, file } from "../diff/fixtures";
import { OverviewContext } from "../state/queries";
import { overview, show, submission, task } from "../testing/fixtures";
import { SubmissionReview } from "./SubmissionReview";

const engineHas = (submission: number, fields: Partial<Changes> = {}) =>
  vi.mocked(call).mockImplementation(async (method, params) => {
    if (method === "radar") return { conflicts: [], order: [] };
    if (method !== "changes") return null;
    return changes({ submission, ...fields, ...("since" in params && { since: fields.previous, files: [] }) });
  });
const review = (number: number) => (
  <OverviewContext value={overview([])}>
    <SubmissionReview task={task("a", { state: "review" })} latest={submission(number)} />
  </OverviewContext>
);
const approvals = () =>
  vi
    .mocked(call)
    .mock.calls.filter(([method]) => method === "approve")
    .map(([, params]) => params);
const approvable = () =>
  waitFor(() => expect(screen.getByRole("button", { name: "Approve" })).toHaveProperty("disabled", false));

test("a newer submission is neither shown nor approved until the human asks for it", async () => {
  engineHas(1);
  const { rerender } = show(review(1));
  await approvable();

  engineHas(2);
  rerender(review(2));
  await userEvent.keyboard("{Control>}{Enter}{/Control}");
  expect(approvals()).toEqual([]);
  expect(screen.queryByText("Summary 2")).toBeNull();

  await userEvent.click(screen.getByRole("button", { name: "Show submission 2" }));
  await approvable();
  await userEvent.keyboard("{Control>}{Enter}{/Control}");
  expect(approvals()).toEqual([{ task: "a", submission: 2, undo_ms: 4000 }]);
});

test("typing a request for changes approves nothing", async () => {
  engineHas(1);
  show(review(1));
  await approvable();
  await userEvent.keyboard("cadd a test{Control>}{Enter}{/Control}");
  expect(call).toHaveBeenCalledWith("request_changes", { task: "a", text: "add a test" }, null);
  expect(approvals()).toEqual([]);
});

test("a second look that hides an earlier removal of tests still points it out", async () => {
  engineHas(2, { previous: 1, files: [file("cart.test.ts", { tests_removed: 3 })] });
  show(review(2));
  await screen.findByText("No file differs from submission 1.");
  expect(screen.getByRole("region", { name: "Tests removed" }).textContent).toBe("3 tests removed from cart.test.ts");
});
