import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { call } from "../api/tauri";
import { show } from "../testing/fixtures";
import { AgentProblem } from "./launch";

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
