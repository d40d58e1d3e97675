// Every shortcut in the window.
//
// A `key` is pressed alone, and only when no terminal or field has the focus. A `chord` is that
// letter with Ctrl-Shift (⌘ on a Mac) and works anywhere: a terminal has no code for those, so no
// agent can be waiting for one.

export type Binding = {
  label: string;
  group: string;
  key?: string;
  chord?: string;
  repeats?: boolean;
  /** The `key` is pressed with Ctrl (⌘ on a Mac). */
  withControl?: boolean;
  /** It cannot be taken back, so the `key` counts only if no other follows it at once. */
  decides?: boolean;
};

export const BINDINGS = {
  palette: { label: "Command palette", group: "Anywhere", chord: "k" },
  leave: { label: "Leave the terminal or field", group: "Anywhere", chord: "l" },
  quit: { label: "Quit Coppice", group: "Anywhere", chord: "q" },
  keys: { label: "Show the keys", group: "Go to", key: "?" },
  sidebar: { label: "Fold or unfold the sidebar", group: "Go to", key: "\\" },
  home: { label: "Home", group: "Go to", key: "h" },
  tasks: { label: "Tasks", group: "Go to", key: "t" },
  inbox: { label: "Inbox", group: "Go to", key: "i" },
  review: { label: "Review", group: "Go to", key: "r" },
  grid: { label: "Grid", group: "Go to", key: "g" },
  timeline: { label: "Timeline", group: "Go to", key: "l" },
  settings: { label: "Settings", group: "Go to", key: "," },
  new: { label: "New task", group: "Create", key: "n" },
  import: { label: "Import plans", group: "Create", key: "p" },
  next: { label: "Next in the list", group: "Lists", key: "j", repeats: true },
  previous: { label: "Previous in the list", group: "Lists", key: "k", repeats: true },
  filter: { label: "Filter the tasks", group: "Lists", key: "/" },
  selectNext: { label: "Select the next task too", group: "Selection", key: "J", repeats: true },
  selectPrevious: { label: "Select the previous task too", group: "Selection", key: "K", repeats: true },
  selectAll: { label: "Select all listed tasks", group: "Selection", key: "a", withControl: true },
  endSelection: { label: "End the selection", group: "Selection", key: "Escape" },
  type: { label: "Type in the terminal", group: "Task", key: "Enter" },
  tab: { label: "Show a tab", group: "Task", key: "1–7" },
  first: { label: "Move to the front of the queue", group: "Task", key: "f" },
  approve: { label: "Approve", group: "Review", key: "Enter", withControl: true },
  requestChanges: { label: "Request changes", group: "Review", key: "c" },
  commitMessage: { label: "Edit the commit message", group: "Review", key: "s" },
  nextFile: { label: "Next file", group: "Review", key: "]", repeats: true },
  previousFile: { label: "Previous file", group: "Review", key: "[", repeats: true },
  nextChange: { label: "Next change, then arrows for lines", group: "Review", key: "}", repeats: true },
  previousChange: { label: "Previous change", group: "Review", key: "{", repeats: true },
  comment: { label: "Comment on the line", group: "Review", key: "m" },
  viewed: { label: "Mark the file viewed and go on", group: "Review", key: "v" },
  fold: { label: "Fold or unfold the file", group: "Review", key: "x" },
  whole: { label: "Show the whole file", group: "Review", key: "z" },
  split: { label: "Split or unified diff", group: "Review", key: "u" },
  since: { label: "What is new, or all changes", group: "Review", key: "w" },
  details: { label: "Show or hide the plan and answers", group: "Review", key: "e" },
  keepFinding: { label: "Keep the finding as a comment", group: "Review", key: "+", decides: true },
  dropFinding: { label: "Drop the finding", group: "Review", key: "-", decides: true },
  option: { label: "Answer with an option", group: "Inbox", key: "1–9" },
  other: { label: "Answer in your own words", group: "Inbox", key: "o" },
  wholeBatch: { label: "Apply the answer to the whole batch", group: "Inbox", key: "b" },
  general: { label: "Make the answer a decision for the project", group: "Inbox", key: "w" },
  recommended: { label: "Accept the plan’s recommendations", group: "Inbox", key: "y", decides: true },
  beside: { label: "Show the plan or the terminal", group: "Inbox", key: "e" },
  dismiss: { label: "Dismiss", group: "Inbox", key: "d", decides: true },
  find: { label: "Find in the terminal", group: "Terminal", chord: "f" },
} satisfies Record<string, Binding>;

export const MAC = navigator.userAgent.includes("Macintosh");
export const SEND_KEYS = MAC ? "⌘↵" : "Ctrl ↵";

const spellChord = (letter: string) => `${MAC ? "⌘" : "Ctrl Shift "}${letter.toUpperCase()}`;

export function spell({ key, chord, withControl }: Pick<Binding, "key" | "chord" | "withControl">) {
  if (chord) return spellChord(chord);
  if (key === undefined) return undefined;
  if (withControl) return key === "Enter" ? SEND_KEYS : `${MAC ? "⌘" : "Ctrl "}${key.toUpperCase()}`;
  if (key === "Escape") return "Esc";
  if (/^[A-Z]$/.test(key)) return `Shift ${key}`;
  return key.length === 1 ? key.toUpperCase() : key;
}

export const isWithin = ({ target }: Event, selector: string) =>
  target instanceof Element && target.closest(selector) !== null;

/** Where keys are meant for something other than the window's shortcuts. */
export const FIELDS = "input, textarea, select, [role=dialog], [role=menu]";

export function chordOf(event: KeyboardEvent) {
  const held = MAC ? event.metaKey && !event.ctrlKey : event.ctrlKey && event.shiftKey && !event.metaKey;
  return held && !event.altKey ? event.key.toLowerCase() : undefined;
}

export function matches({ key, chord, repeats, withControl = false }: Binding, event: KeyboardEvent) {
  if (event.isComposing || (event.repeat && !repeats)) return false;
  const within = (selector: string) => isWithin(event, selector);
  if (chord) {
    // Outside a terminal Shift is optional, since Ctrl-K is what hands expect.
    const short = !MAC && event.ctrlKey && !event.altKey && event.key === chord && !within(".xterm");
    return short || chordOf(event) === chord;
  }
  if (event.key !== key || (event.ctrlKey || event.metaKey) !== withControl || event.altKey) return false;
  if (key === "Enter" && !withControl && within("button:not([role=tab]), a, summary")) return false;
  return !within(FIELDS);
}
