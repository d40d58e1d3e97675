// Joins one xterm to one run of a task. The terminal takes its size only from snapshots, so what
// it shows is always what the holder drew.

import type { Terminal } from "@xterm/xterm";
import { openTerminal, type Port, type Size, type Source } from "../api/backend";
import { frames } from "./frames";

type Screen = Pick<Terminal, "write" | "resize" | "onData" | "onBinary">;
export type Standing = { kind: "opening" | "live" | "ended" | "lost" } | { kind: "failed"; error: unknown };
export type Attachment = { wish(size: Size): void; close(): void };

type Options = Source & {
  /** Awaited before each batch of output but the first is drawn. */
  turn(): Promise<void> | undefined;
  onStanding(standing: Standing): void;
};

const FULL_RESET = "\x1bc";

export function attach(screen: Screen, { turn, onStanding, ...source }: Options): Attachment {
  let closed = false;
  let ended = false;
  let first = true;

  async function draw(batch: Uint8Array, port: Port) {
    if (!first) await turn();
    first = false;
    if (closed) return;
    if (batch.length === 0) return ended || onStanding({ kind: "lost" });
    for (const frame of frames(batch)) {
      if (frame.kind === "snapshot") {
        screen.resize(frame.size.cols, frame.size.rows);
        // Queued behind earlier output, unlike `reset()`, and with no blank frame before the new screen.
        screen.write(FULL_RESET);
        onStanding({ kind: "live" });
      }
      if (frame.kind === "end") {
        ended = true;
        onStanding({ kind: "ended" });
      } else screen.write(frame.bytes);
    }
    await new Promise<void>((resolve) => screen.write("", resolve));
    await port.ack();
  }

  const opened = openTerminal(source, draw).catch((error) => {
    if (!closed) onStanding({ kind: "failed", error });
  });

  // Each call waits for the one before, which keeps keys in order.
  let last: Promise<unknown> = opened;
  function inTurn(step: (port: Port) => Promise<void>) {
    last = last.then(async () => {
      const port = await opened;
      if (port) await step(port).catch(console.warn);
    });
  }

  let unsent: number[] = [];
  function type(keys: Iterable<number>) {
    const waiting = unsent.length > 0;
    for (const key of keys) unsent.push(key);
    if (waiting) return;
    inTurn((port) => {
      const sending = Uint8Array.from(unsent);
      unsent = [];
      return port.keys(sending);
    });
  }

  const listeners = [
    screen.onData((text) => type(new TextEncoder().encode(text))),
    screen.onBinary((text) => type(Array.from(text, (byte) => byte.charCodeAt(0)))),
  ];

  return {
    wish: (size) => inTurn((port) => port.resize(size)),
    close() {
      closed = true;
      for (const listener of listeners) listener.dispose();
      inTurn((port) => port.close());
    },
  };
}
