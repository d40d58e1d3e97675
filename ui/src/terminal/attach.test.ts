import { Terminal } from "@xterm/xterm";
import { expect, test, vi } from "vitest";
import { openTerminal, type Port } from "../api/backend";
import { attach } from "./attach";

const utf8 = (text: string) => [...new TextEncoder().encode(text)];
const frame = (kind: number, ...payload: number[]) => [kind, 0, 0, 0, payload.length, ...payload];

function attached() {
  const port = { keys: vi.fn<Port["keys"]>(async () => {}), resize: vi.fn(), ack: vi.fn(), close: vi.fn() };
  vi.mocked(openTerminal).mockResolvedValue(port);
  const term = new Terminal();
  const standings: string[] = [];
  attach(term, {
    task: "a",
    repo: "/shop",
    shell: false,
    turn: () => undefined,
    onStanding: ({ kind }) => standings.push(kind),
  });
  const receive = async (...bytes: number[]) =>
    vi.mocked(openTerminal).mock.lastCall?.[1](Uint8Array.from(bytes), port);
  return { port, term, standings, receive };
}

test("a snapshot replaces earlier output and sets the size; the last screen outlives the run", async () => {
  const { port, term, standings, receive } = attached();
  await receive(
    ...frame(1, ...utf8("stale")),
    ...frame(2, 0, 40, 0, 5, ...utf8("new ")),
    ...frame(1, ...utf8("é")),
    ...frame(4),
  );
  await receive();
  expect([term.cols, term.rows, term.buffer.active.getLine(0)?.translateToString(true)]).toEqual([40, 5, "new é"]);
  expect(standings).toEqual(["live", "ended"]);
  expect(port.ack).toHaveBeenCalledOnce();
});

test("keys typed while a send is under way follow it, in order", async () => {
  const { port, term } = attached();
  let finish = () => {};
  port.keys.mockReturnValueOnce(new Promise((resolve) => (finish = resolve)));
  const sent = () => port.keys.mock.calls.map(([keys]) => new TextDecoder().decode(keys));
  term.input("a");
  await vi.waitFor(() => expect(sent()).toEqual(["a"]));
  term.input("b");
  await Promise.resolve();
  term.input("c");
  finish();
  await vi.waitFor(() => expect(sent()).toEqual(["a", "bc"]));
});
