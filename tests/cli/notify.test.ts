import { expect, test } from "vitest";
import { contentOf } from "../support/processes.ts";
import { submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

const QUESTION = "Keep $(touch pwned) `touch pwned` {title}?";

test("the notify command hears once of each thing that needs the human, with the text as data", async () => {
  const world = new World();
  const tell = world.write(
    `${world.root}/tell`,
    '#!/bin/sh\ncd "$WORLD"; n=$(ls | grep -c told); echo "$1|$2|$(cat)|$COPPICE_TEXT" >new; mv new told-$n\n',
    0o755,
  );
  world.config(`notify = ["${tell}", "Title: {title}", "{text}"]`);
  world.agent("asker", `coppice ask '${QUESTION}'; touch file`);
  await world.task("Flags", "asker");
  const asked = `[shop] Flags: ${QUESTION}`;
  expect(await contentOf(`${world.root}/told-0`)).toBe(`Title: Coppice needs you|${asked}|${asked}|${asked}\n`);

  await submitted(world, "other", "touch other");
  const second = await contentOf(`${world.root}/told-1`);
  expect(second).toContain("|[shop] other: ready for review|");
  expect(second).not.toContain("Flags");
  expect(world.exists(`${world.root}/pwned`)).toBe(false);
});

test("a notify command that would run the text is refused, and one that fails is in the inbox", async () => {
  const world = new World();
  for (const unsafe of ["echo {text}", '["sh", "-c", "echo {text}"]'])
    expect(await world.fails("config", "notify", unsafe)).toContain("$COPPICE_TEXT");
  await world.text("config", "notify", 'crul -d "$COPPICE_TEXT"');
  await submitted(world, "one", "touch file");
  expect(await world.until(({ inbox }) => inbox[0])).toMatchObject({
    kind: "notice",
    text: expect.stringMatching(/`notify` command failed.*crul: not found/),
  });
});
