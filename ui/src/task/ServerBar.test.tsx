import { act, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { beforeEach, expect, test, vi } from "vitest";
import { call, openLink } from "../api/backend";
import type { Server } from "../api/generated";
import { placeOf } from "../api/place";
import { useRemembered } from "../state/remembered";
import { show, task } from "../testing/fixtures";
import { ServerBar } from "./ServerBar";
import { tryIt } from "./server";
import { worktreeActions } from "./worktreeActions";

const server: Server = { url: "http://localhost:4100", command: "npm start", started_at: 0, is_listening: true };
const working = (id: string) => task(id, { worktree: "/trees/a", base: "b" });

function startGives(start: () => Promise<Server>, run?: string) {
  vi.mocked(call).mockImplementation(async (method) => {
    if (method === "start_server") return start();
    return method === "settings" ? ({ project: { run }, repository: {} } as never) : null;
  });
}

beforeEach(() => {
  useRemembered.setState({ repo: "/shop" });
  vi.mocked(openLink).mockReset().mockResolvedValue();
});

test("on a remote host the server is not opened, no editor is offered, and the bar says where it runs", async () => {
  useRemembered.setState({ repo: placeOf("build", "/shop") });
  startGives(async () => server);
  await tryIt(working("a"));
  show(<ServerBar task={{ ...working("a"), server }} />);
  expect(openLink).not.toHaveBeenCalled();
  expect(screen.getByRole("region", { name: "Server" }).textContent).toContain("Running on build");
  expect(screen.queryByRole("button", { name: "Open" })).toBeNull();
  expect(worktreeActions(working("a")).map(({ short }) => short)).toEqual(["Copy path", "Change the command"]);
});

test("a start that was cancelled opens nothing", async () => {
  let finish = (_: Server) => {};
  startGives(() => new Promise((resolve) => (finish = resolve)));
  show(<ServerBar task={working("b")} />);
  const started = tryIt(working("b"));
  await userEvent.click(await screen.findByRole("button", { name: "Cancel" }));
  finish(server);
  await started;
  expect(call).toHaveBeenCalledWith("stop_server", { task: "b" }, "/shop");
  expect(openLink).not.toHaveBeenCalled();
});

test("a project that has a command is not asked for one when something else is missing", async () => {
  startGives(() => Promise.reject({ code: "not_found", message: "Its worktree is gone", hint: "" }), "npm start");
  show(<ServerBar task={working("c")} />);
  await act(() => tryIt(working("c")));
  await waitFor(() => expect(screen.getByRole("alert").textContent).toContain("Its worktree is gone"));
  expect(screen.queryByRole("dialog")).toBeNull();
});
