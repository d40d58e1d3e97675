import { COPPICE, World } from "./world.ts";

/** Runs `coppice ARGS` in a real terminal: that of a second Coppice's task. */
export async function inTerminal(world, args) {
  const outer = new World();
  const variables = Object.entries(world.env).map(([name, value]) => `${name}=${value}`);
  outer.agent(
    "human",
    `cd ${world.repo}; env -i ${variables.join(" ")} ${COPPICE} ${args}; echo "exit $?"; stty -a; cat`,
    "interactive",
  );
  const terminal = await outer.attach(await outer.task("Human", "human"));
  let offers = 0;
  return {
    ...terminal,
    /** Waits for the next offer of keys, which ends in `last`, and presses one. Returns the screen before that. */
    async press(key, last = "[q]") {
      offers += 1;
      const screen = await terminal.shows({ test: (text) => text.split(last).length > offers });
      terminal.type(key);
      return screen;
    },
  };
}
