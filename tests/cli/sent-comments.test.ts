import { expect, test } from "vitest";
import { submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

test("sent comments follow their lines into the second look, and stay until they are resolved", async () => {
  const world = new World();
  const task = await submitted(
    world,
    "flags",
    `if [ -e flags.txt ]; then
  printf 'header\\nalpha\\ndefault = false\\nomega\\n' >flags.txt; mv long.txt moved.txt; rm extra.txt
else
  printf 'alpha\\ndefault = true\\nomega\\n' >flags.txt; seq 30 >long.txt; echo x >extra.txt
fi`,
  );
  const notes = { "flags.txt:2": "Must be false", "flags.txt:3": "Why?", "long.txt:7": "Seven", "extra.txt:1": "Drop" };
  for (const [place, text] of Object.entries(notes)) await world.text("comment", task.id, place, text);
  await world.text("request-changes", task.id, "See the comments");
  await world.until(({ tasks: [{ state, submission }] }) => state === "review" && submission.number === 2);

  const placed = async (since) =>
    (await world.api("changes", { task: task.id, since })).sent_comments.map(
      ({ text, path, line, line_changed }) => `${text} ${path}:${line}${line_changed ? " changed" : ""}`,
    );
  const all = [
    "Drop extra.txt:null changed",
    "Must be false flags.txt:3 changed",
    "Why? flags.txt:4",
    "Seven moved.txt:7",
  ];
  expect(await placed()).toEqual(all);
  await world.text("engine", "stop");
  await world.text("engine", "start");
  expect(await placed(1)).toEqual(all);

  const { comments, sent_comments } = await world.api("changes", { task: task.id });
  expect(comments).toEqual([]);
  const resolve = (id, resolved) => world.api("resolve_comment", { task: task.id, id, resolved });
  await resolve(sent_comments[0].id, true);
  expect(await placed()).toEqual(all.slice(1));
  await resolve(sent_comments[0].id, false);
  expect(await placed()).toEqual(all);
  await expect(resolve(99, true)).rejects.toThrow("no sent comment 99");
});
