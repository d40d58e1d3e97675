// The two ways that a terminal meets the space it is given. Each returns its own undoing.

import { FitAddon } from "@xterm/addon-fit";
import type { Terminal } from "@xterm/xterm";
import type { Size } from "../api/tauri";
import { FONT_SIZE, SMALLEST_FONT } from "./xterm";

const WISH_AFTER_MS = 80;
/** The width of a cell, in ems. */
const CELL = 0.6;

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

/** Leaves the agent's size alone: shrinks the text while it stays legible, and crops to the latest lines. */
export function crop(term: Terminal, host: HTMLElement) {
  let shown = 1;
  function place() {
    const { baseY, cursorY } = term.buffer.active;
    let last = term.rows - 1;
    while (
      last > cursorY &&
      !term.buffer.active
        .getLine(baseY + last)
        ?.translateToString(true)
        .trim()
    )
      last--;
    const hidden = Math.max(0, last + 1 - shown);
    if (term.element) term.element.style.translate = `0 ${(-100 * hidden) / term.rows}%`;
  }
  const observer = new ResizeObserver(() => {
    const fitting = Math.floor(host.clientWidth / term.cols / CELL);
    term.options.fontSize = Math.min(FONT_SIZE, Math.max(SMALLEST_FONT, fitting));
    shown = Math.floor((host.clientHeight * term.rows) / (term.element?.offsetHeight || 1));
    place();
  });
  observer.observe(host);
  if (term.element) observer.observe(term.element);
  const rendered = term.onRender(place);
  return () => {
    observer.disconnect();
    rendered.dispose();
  };
}
