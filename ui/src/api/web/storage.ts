// What this browser keeps: its key, its layout and its drafts. Never a cookie, which would also be sent to whatever
// an agent serves on another port.

const KEY = "coppice.key";
const LAYOUT = "coppice.layout";
const DRAFT = "coppice.draft.";

type Drafts = Record<string, string>;

/** A browser may refuse storage altogether. The page then works until it is closed. */
function attempt<T>(step: () => T) {
  try {
    return step();
  } catch (error) {
    console.warn(error);
    return null;
  }
}

export const storedKey = () => attempt(() => localStorage.getItem(KEY));
export const storeKey = (key: string) => attempt(() => localStorage.setItem(KEY, key));

/** The drafts as this tab last read or wrote them. */
let known: Drafts = {};

export function load() {
  const layout: object | null = attempt(() => JSON.parse(localStorage.getItem(LAYOUT) ?? "null"));
  const names = attempt(() => Object.keys(localStorage).filter((name) => name.startsWith(DRAFT))) ?? [];
  known = Object.fromEntries(names.map((name) => [name.slice(DRAFT.length), localStorage.getItem(name) ?? ""]));
  return { ...layout, drafts: known };
}

/** Writes only the drafts that this tab changed, so that it cannot lose those of another tab. */
export function store({ drafts = {}, ...layout }: { drafts?: Drafts }) {
  for (const name of Object.keys(known)) if (!(name in drafts)) localStorage.removeItem(DRAFT + name);
  for (const [name, text] of Object.entries(drafts)) if (known[name] !== text) localStorage.setItem(DRAFT + name, text);
  known = drafts;
  localStorage.setItem(LAYOUT, JSON.stringify(layout));
}
