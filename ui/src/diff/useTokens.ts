// Colours the lines in view, a block at a time and off the page's thread, so that scrolling never waits for it.

import { useEffect, useSyncExternalStore } from "react";
import type { Line } from "./patch";
import type { Token } from "./tokens";

export type Block = { path: string; lines: Line[] };

const BLOCK_LINES = { least: 80, most: 300 };
/** A grammar can take for ever on unlucky text. */
const GIVE_UP_MS = 10_000;

/** Cuts at hunks, and in a long one before a line that is unlikely to be inside a string or a comment. */
export function blocksOf(path: string, lines: Line[]) {
  const blocks = new Map<Line, Block>();
  let block: Block = { path, lines: [] };
  for (const line of lines) {
    const size = block.lines.length;
    const fresh = size >= BLOCK_LINES.least && block.lines.at(-1)?.text === "" && /^\S/.test(line.text);
    if (line.kind === "hunk" || fresh || size >= BLOCK_LINES.most) block = { path, lines: [] };
    block.lines.push(line);
    blocks.set(line, block);
  }
  return blocks;
}

const tokens = new WeakMap<Line, Token[]>();
const tried = new WeakSet<Block>();
const listeners = new Set<() => void>();
let worker: Worker | undefined;
let busy = false;
let finished = 0;

function colour(block: Block) {
  busy = true;
  tried.add(block);
  worker ??= new Worker(new URL("./tokens.worker.ts", import.meta.url), { type: "module" });
  function finish(coloured?: Token[][]) {
    clearTimeout(timer);
    for (const [index, line] of block.lines.entries()) if (coloured?.[index]) tokens.set(line, coloured[index]);
    if (!coloured) {
      // The block stays plain, which is still a correct diff.
      worker?.terminate();
      worker = undefined;
    }
    busy = false;
    finished++;
    for (const listener of listeners) listener();
  }
  const timer = setTimeout(finish, GIVE_UP_MS);
  worker.onmessage = ({ data }: MessageEvent<Token[][]>) => finish(data);
  worker.onerror = () => finish();
  worker.postMessage(block);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Nothing queues: a block that has scrolled away before its turn is never coloured. */
export function useTokens(inView: Block[]) {
  useSyncExternalStore(subscribe, () => finished);
  useEffect(() => {
    const next = inView.find((block) => !tried.has(block));
    if (next && !busy && typeof Worker !== "undefined") colour(next);
  });
  return (line?: Line) => line && tokens.get(line);
}
