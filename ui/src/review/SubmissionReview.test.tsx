import { screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { call } from "../api/tauri";
import { changes } from "../diff/fixtures";
import { show, submission, task } from "../testing/fixtures";
import { SubmissionReview } from "./SubmissionReview";

const engineHas = (submission: number) => vi.mocked(call).mockResolvedValue(changes({ submission }));
const review = (number: number) => (
  <SubmissionReview task={task("a", { state: "review" })} latest={submission(number)} />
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
  await userEvent.keyboard("a");
  expect(approvals()).toEqual([]);
  expect(screen.queryByText("Summary 2")).toBeNull();

  await userEvent.click(screen.getByRole("button", { name: "Show submission 2" }));
  await approvable();
  await userEvent.keyboard("a");
  expect(approvals()).toEqual([{ task: "a", submission: 2 }]);
});

test("typing a request for changes approves nothing", async () => {
  engineHas(1);
  show(review(1));
  await approvable();
  await userEvent.keyboard("cadd a test{Control>}{Enter}{/Control}");
  expect(call).toHaveBeenLastCalledWith("request_changes", { task: "a", text: "add a test" }, null);
  expect(approvals()).toEqual([]);
});
