// All that the page asks of the world outside it. Everything else knows the API's types and these functions.

import * as tauri from "./tauri";
import * as web from "./web";

export type * from "./types";

/** False in a browser, which has no folder picker, no editor to open and nothing to quit. */
export const isDesktop = tauri.isPresent;

const backend: Omit<typeof tauri, "isPresent"> = isDesktop ? tauri : web;

export const { call, watch, openTerminal, launch, remember, pickFolder, openLink, setTitle, notify } = backend;
export const { requestQuit, quit } = backend;
