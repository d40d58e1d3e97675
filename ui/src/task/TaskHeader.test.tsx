import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { beforeEach, expect, test, vi } from "vitest";
import { call, openLink } from "../api/backend";
import { show, task } from "../testing/fixtures";
import { TaskHeader } from "./TaskHeader";

beforeEach(() => void vi.mocked(call).mockResolvedValue(null));

test("a pull request opens outside, and work that is not yet on the target cannot be reverted", async () => {
  vi.mocked(openLink).mockResolvedValue();
  show(<TaskHeader task={task("a", { state: "proposed", pull_request: "https://example.com/pull/7" })} />);
  await userEvent.click(screen.getByRole("button", { name: "pull request #7" }));
  expect(openLink).toHaveBeenCalledWith("https://example.com/pull/7");
  expect(screen.queryByRole("button", { name: "More actions" })).toBeNull();
});

test("the folder that the agent works in is named, if it has one", () => {
  const { container, rerender } = show(<TaskHeader task={task("a", { folder: "apps/web" })} />);
  expect(container.textContent).toContain("in apps/web");
  rerender(<TaskHeader task={task("a")} />);
  expect(screen.queryByTitle(/works in/)).toBeNull();
});
