import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { call } from "../api/backend";
import { show } from "../testing/fixtures";
import { AgentProblem, LaunchFields, useLaunch } from "./launch";

test("an agent's one-time step is explained, and done only when asked for", async () => {
  const problem = { code: "unsupported", message: "It needs a step", hint: "This adds one file." } as const;
  show(
    <AgentProblem
      agent={{ name: "gemini", label: "Gemini", mode: "interactive", default: false, path: "/g", problem }}
    />,
  );
  expect(screen.getByRole("status").textContent).toContain("This adds one file.");
  expect(call).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Set up Gemini" }));
  expect(call).toHaveBeenCalledWith("set_up_agent", { agent: "gemini" }, null);
});

const Fields = () => <LaunchFields launch={useLaunch()} />;

test("the base branch that is chosen is the one said to be behind", async () => {
  vi.mocked(call).mockImplementation(async (method, params) => {
    if (method !== "branches") return null;
    const target = ("target" in params && params.target) || "main";
    const behind = target === "next" ? { upstream: "origin/next", commits: 1 } : null;
    return { target, commit: "abc", all: ["main", "next"], behind };
  });
  show(<Fields />);
  const base = await screen.findByRole("combobox", { name: /at abc/ });
  expect(screen.queryByRole("status")).toBeNull();
  await userEvent.selectOptions(base, "next");
  await screen.findByText("next is 1 commit behind origin/next");
  await userEvent.selectOptions(base, "main");
  expect(screen.queryByRole("status")).toBeNull();
});
