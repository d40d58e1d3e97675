// 51 MB of coloured lines through one 200x50 terminal, timed by the program that prints them.

import { alternate, contentOf, inWorld, report, shell } from "./support.mjs";

function script(world) {
  const line = (n) =>
    `\x1b[3${1 + (n % 6)}m${String(n).padStart(7)}\x1b[0m compiling \x1b[1msrc/module.rs\x1b[0m`
      .padEnd(101, " and more")
      .concat("\n");
  world.write(`${world.root}/lines`, Array.from({ length: 500_000 }, (_, n) => line(n)).join(""));
  return 'start=$EPOCHREALTIME; cat "$WORLD/lines"; echo "$start $EPOCHREALTIME" >"$WORLD/times"';
}

async function elapsed(world) {
  const [start, end] = (await contentOf(`${world.root}/times`)).split(" ").map(Number);
  return end - start;
}

export default async function () {
  const [ours, theirs] = await alternate([
    () =>
      inWorld(0, async (world) => {
        world.agent("loud", `read; ${script(world)}`, "interactive");
        const terminal = await world.attach(await world.task("Loud", "loud"));
        terminal.resize(200, 50);
        terminal.type("\r");
        terminal.leave();
        return elapsed(world);
      }),
    () =>
      inWorld(0, async (world) => {
        world.write(`${world.root}/loud.sh`, script(world));
        await shell(world, 'tmux -S "$WORLD/tmux" -f /dev/null new-session -d -x 200 -y 50 bash "$WORLD/loud.sh"');
        return elapsed(world);
      }),
  ]);
  report("51 MB through a PTY, against detached tmux", ours, theirs, "s", 0.66);
}
