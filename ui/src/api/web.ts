// A browser's backend: `coppice web`, over HTTP and WebSocket.

import type { ApiError } from "./generated";
import { locate } from "./place";
import type { Method, News, Params, Reply, Start } from "./types";
import { Link, UNREACHABLE } from "./web/link";
import { askSession, dial, keyIn, offer, signIn, takeOffer } from "./web/pairing";
import { load, store } from "./web/storage";

export { openTerminal } from "./web/terminal";

const refusal = (message: string, hint: string): ApiError => ({ code: "unsupported", message, hint });

let listener: (news: News) => void = () => {};
let signingIn: ReturnType<typeof signIn> | undefined;

function signedIn() {
  signingIn ??= signIn();
  return signingIn;
}

const link = new Link({
  dial: () => dial("/api/socket"),
  hear: (news) => listener(news),
  async diagnose() {
    const answer = await askSession();
    if (answer.kind === "unpaired") return "unpaired";
    return answer.kind === "outage" ? answer.cause : null;
  },
});

export async function call<M extends Method>(method: M, params: Params<M>, place: string | null) {
  const { host, repo } = locate(place);
  if (host !== null) throw refusal(`A browser cannot reach ${host} from here`, "Run `coppice web` on that host.");
  return (await link.call({ method, params, repo })) as Reply<M>;
}

/** Resolves with the first news, good or bad, so that the first screen's calls are not refused for being early. */
export async function watch(hear: (news: News) => void) {
  // A pairing link that is opened in this tab changes only the fragment.
  window.addEventListener("hashchange", async () => {
    const offered = takeOffer();
    if (offered !== null && (await offer(offered)).kind === "paired") location.reload();
  });
  hear({ kind: "hosts", hosts: [], problem: null });
  if ((await signedIn()).kind === "unpaired") return hear({ kind: "unpaired" });
  window.addEventListener("online", () => link.wake());
  document.addEventListener("visibilitychange", () => document.hidden || link.wake());
  await new Promise<void>((resolve) => {
    listener = (news) => {
      hear(news);
      resolve();
    };
    link.connect();
  });
}

/** For a link that was pasted, since an app on a home screen has no address bar. */
export async function pairWith(pasted: string) {
  const candidate = keyIn(pasted);
  if (candidate === null) throw refusal("That is not a pairing link", "Copy the whole link, with the part after `#`.");
  const answer = await offer(candidate);
  if (answer.kind === "outage") throw answer.cause ?? UNREACHABLE;
  if (answer.kind === "unpaired") throw refusal("That link no longer works", "Make a new one with Pair a device.");
  location.reload();
}

export async function launch(): Promise<Start> {
  const answer = await signedIn();
  const remembered = load();
  if (answer.kind !== "paired") return { path: null, home: null, remembered };
  // A reload stays in the project that was on screen.
  const path = answer.isNew || !("repo" in remembered) ? answer.session.path : null;
  return { path, home: answer.session.home, remembered };
}

export const remember = async (state: unknown) => store(state ?? {});

export async function openLink(url: string) {
  // Agents write the links, and any other scheme could run a script or start a program.
  if (!/^https?:\/\//i.test(url)) throw refusal(`${url} is not a web address`, "Only http and https links are opened.");
  window.open(url, "_blank", "noopener,noreferrer");
}

export async function setTitle(title: string) {
  document.title = title;
}

export async function notify(title: string, body: string) {
  if (document.hasFocus() || !("Notification" in window) || Notification.permission !== "granted") return;
  try {
    new Notification(title, { body }).onclick = () => window.focus();
  } catch (error) {
    // A phone's browser shows none that a page makes. The `notify` command is for those.
    console.warn(error);
  }
}

const desktopOnly = (what: string, hint: string) => () => Promise.reject(refusal(`A browser cannot ${what}`, hint));

export const pickFolder = desktopOnly("choose a folder on Coppice’s machine", "Type its path.");
export const requestQuit = desktopOnly("quit Coppice", "Close this tab. Agents keep working.");
export const quit = requestQuit;
