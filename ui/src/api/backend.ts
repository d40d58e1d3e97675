// All that the page asks of the world outside it. Everything else knows the API's types and these functions.

import * as tauri from "./tauri";

export type * from "./types";

/** False in a browser, which has no folder picker, no editor to open and nothing to quit. */
export const isDesktop = tauri.isPresent;

export const {
  call,
  watch,
  launch,
  remember,
  pickFolder,
  openLink,
  setTitle,
  notify,
  requestQuit,
  quit,
  openTerminal,
} = tauri;
