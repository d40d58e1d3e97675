// What can be done right now. Views add commands while they are on screen; the keyboard and the
// palette both run them from here.

import { type RefObject, useEffect, useLayoutEffect, useRef } from "react";
import { type Binding, FIELDS, isWithin, matches } from "./keys";

export type Command = Binding & { run(): unknown; when?: boolean };

const sources = new Set<RefObject<Command[]>>();

export const available = () => [...sources].flatMap((source) => source.current).filter(({ when }) => when !== false);

export function useCommands(commands: Command[]) {
  const latest = useRef(commands);
  useLayoutEffect(() => {
    latest.current = commands;
  });
  useLayoutEffect(() => {
    sources.add(latest);
    return () => void sources.delete(latest);
  }, []);
}

/** How long a key that decides waits to see whether it was the start of a word. */
const HOLD_MS = 400;
/** After a stray letter, single keys do nothing until the typing has stopped for this long. */
const TYPING_MS = 1200;

export function useKeyboard() {
  useEffect(() => {
    let held: number | undefined;
    let typedAt = -Infinity;

    /** Someone who believes that a field has the focus types a sentence at the shortcuts. */
    function isTyping(event: KeyboardEvent, command?: Command) {
      const isCharacter = event.key.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey;
      if (isWithin(event, FIELDS) || !(isCharacter || (event.key === "Enter" && !command?.withControl))) return false;
      const isStray = !command && /\p{L}/u.test(event.key) && isCharacter;
      const goesOn = performance.now() - typedAt < TYPING_MS;
      if (!isStray && !goesOn && held === undefined) return false;
      clearTimeout(held);
      held = undefined;
      typedAt = performance.now();
      return true;
    }

    function hold(command: Command) {
      // What was on screen as the key went down may have gone by the time that it counts.
      const source = [...sources].find(({ current }) => current.includes(command));
      held = window.setTimeout(() => {
        held = undefined;
        if (source && sources.has(source))
          source.current.find(({ label, when }) => label === command.label && when !== false)?.run();
      }, HOLD_MS);
    }

    function press(event: KeyboardEvent) {
      const command = available().find((command) => matches(command, event));
      // Space and Enter would press whichever button has the focus.
      if (isTyping(event, command)) return event.preventDefault();
      if (!command || (command.key && document.querySelector("[role=dialog]"))) return;
      event.preventDefault();
      event.stopPropagation();
      if (command.decides) hold(command);
      else command.run();
    }
    window.addEventListener("keydown", press, { capture: true });
    return () => {
      clearTimeout(held);
      window.removeEventListener("keydown", press, { capture: true });
    };
  }, []);
}
