// Sets up xterm.js: colours, widths, links, and the few keys that are not sent as they are.

import "./terminal.css";
import "@xterm/xterm/css/xterm.css";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { type ITheme, Terminal } from "@xterm/xterm";
import { openLink } from "../api/backend";
import { chordOf, MAC } from "../commands/keys";
import { complain } from "../state/queries";
import { addCellFont, CELLS, fontSizeFor } from "./cells/font";

/** The widths of a cell, in pixels: the usual one, and the least that can be read. */
export const CELL = 8;
export const SMALLEST_CELL = 5;
const SCROLLBACK = 10_000;
const FONT = `"JetBrains Mono Variable", ${CELLS}, monospace, "Terminal Symbols"`;

/** xterm measures its cells once, so the fonts must be there first. */
export const loadFonts = () =>
  Promise.all([addCellFont(), document.fonts.load(`1em ${FONT}`, "M⏵")]).catch(console.warn);

const THEME: ITheme = {
  foreground: "#d7dae0",
  background: "#14161a",
  cursor: "#d7dae0",
  selectionBackground: "#3a4a63",
  black: "#2b2f37",
  red: "#f07f7a",
  green: "#7fcf92",
  yellow: "#e6c074",
  blue: "#74adff",
  magenta: "#c49bf5",
  cyan: "#67c9d2",
  white: "#d7dae0",
  brightBlack: "#7d8591",
  brightRed: "#ffa09b",
  brightGreen: "#a0e5af",
  brightYellow: "#f5d794",
  brightBlue: "#9ec6ff",
  brightMagenta: "#d9baff",
  brightCyan: "#8fe0e7",
  brightWhite: "#ffffff",
};

/** A plain click belongs to the agent, or to selecting text. */
function follow(event: MouseEvent, url: string) {
  if (MAC ? event.metaKey : event.ctrlKey) openLink(url).catch(complain);
}

export function openXterm(host: HTMLElement, tile: boolean) {
  const term = new Terminal({
    allowProposedApi: true,
    fontFamily: FONT,
    fontSize: fontSizeFor(tile ? SMALLEST_CELL : CELL),
    scrollback: tile ? 0 : SCROLLBACK,
    theme: THEME,
    linkHandler: { activate: follow },
  });
  term.loadAddon(new Unicode11Addon());
  term.unicode.activeVersion = "11";
  term.loadAddon(new WebLinksAddon(follow));
  term.attachCustomKeyEventHandler((event) => {
    const newLine = event.key === "Enter" && event.shiftKey && !event.ctrlKey && !event.altKey && !event.isComposing;
    const copy = !MAC && chordOf(event) === "c";
    if (!newLine && !copy) return true;
    event.preventDefault();
    if (event.type === "keydown" && newLine) term.input("\x1b\r");
    if (event.type === "keydown" && copy) document.execCommand("copy");
    return false;
  });
  term.open(host);
  return term;
}
