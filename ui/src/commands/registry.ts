// What can be done right now. Views add commands while they are on screen; the keyboard and the
// palette both run them from here.

import { type RefObject, useEffect, useLayoutEffect, useRef } from "react";
import { type Binding, matches } from "./keys";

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

export function useKeyboard() {
  useEffect(() => {
    function press(event: KeyboardEvent) {
      const command = available().find((command) => matches(command, event));
      if (!command || (command.key && document.querySelector("[role=dialog]"))) return;
      event.preventDefault();
      event.stopPropagation();
      command.run();
    }
    window.addEventListener("keydown", press, { capture: true });
    return () => window.removeEventListener("keydown", press, { capture: true });
  }, []);
}
