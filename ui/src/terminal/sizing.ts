// How a terminal meets the space it is given. What keeps watching returns its own undoing.

import { FitAddon } from "@xterm/addon-fit";
import type { Terminal } from "@xterm/xterm";
import type { Size } from "../api/backend";
import { fontSizeFor } from "./cells/font";
import { CELL, SMALLEST_CELL } from "./xterm";

const WISH_AFTER_MS = 80;
/** Columns kept in view to the right of the cursor. */
const AHEAD = 4;
/** A narrower screen gets no larger text, so that neighbouring tiles match. */
const USUAL_COLUMNS = 120;

/** Asks the agent to take the size of `host`. */
export function fill(term: Terminal, host: HTMLElement, wish: (size: Size) => void) {
  const fit = new FitAddon();
  term.loadAddon(fit);
  let timer: number | undefined;
  function measure() {
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      const size = fit.proposeDimensions();
      if (size && size.cols > 0 && size.rows > 0 && (size.cols !== term.cols || size.rows !== term.rows)) wish(size);
    }, WISH_AFTER_MS);
  }
  const observer = new ResizeObserver(measure);
  observer.observe(host);
  // Another viewer may have resized the agent since.
  host.addEventListener("focusin", measure);
  return () => {
    clearTimeout(timer);
    observer.disconnect();
    host.removeEventListener("focusin", measure);
    fit.dispose();
  };
}

/** The last row that has text or the cursor. */
function lastUsedRow({ rows, buffer: { active } }: Terminal) {
  const isBlank = (row: number) =>
    !active
      .getLine(active.baseY + row)
      ?.translateToString(true)
      .trim();
  let last = rows - 1;
  while (last > active.cursorY && isBlank(last)) last--;
  return last;
}

/** An ended run cannot be resized, and its last lines are the ones that say why it ended. */
export function showEnd(term: Terminal, host: HTMLElement) {
  term.write("", () => {
    const rowHeight = (term.element?.offsetHeight ?? 0) / term.rows;
    host.scrollTop = (lastUsedRow(term) + 1) * rowHeight - host.clientHeight;
  });
}

/**
 * Leaves the agent's size alone, and shrinks the text until whole lines fit or it would be illegible.
 * What still does not fit is the oldest lines, and the columns away from where the human types.
 */
export function shrink(term: Terminal, host: HTMLElement) {
  const screen = term.element;
  if (!screen) return;
  let shown = { cols: term.cols, rows: term.rows };
  let cell = { width: 0, height: 0 };
  const place = () => {
    const { cursorX, cursorY } = term.buffer.active;
    const typing = document.activeElement === term.textarea;
    const above = Math.max(0, Math.min(lastUsedRow(term) + 1 - shown.rows, cursorY || term.rows));
    const before = typing ? Math.max(0, Math.min(cursorX + AHEAD, term.cols) - shown.cols) : 0;
    screen.style.margin = `${-above * cell.height}px 0 0 ${-before * cell.width}px`;
  };
  const measure = () => {
    const width = Math.min(
      CELL,
      Math.max(SMALLEST_CELL, Math.floor(host.clientWidth / Math.max(term.cols, USUAL_COLUMNS))),
    );
    term.options.fontSize = fontSizeFor(width);
    cell = { width, height: screen.offsetHeight / term.rows || 1 };
    shown = { cols: Math.floor(host.clientWidth / width), rows: Math.floor(host.clientHeight / cell.height) };
    place();
  };
  const observer = new ResizeObserver(measure);
  observer.observe(host);
  const listeners = [term.onResize(() => requestAnimationFrame(measure)), term.onRender(place)];
  return () => {
    observer.disconnect();
    for (const listener of listeners) listener.dispose();
  };
}
