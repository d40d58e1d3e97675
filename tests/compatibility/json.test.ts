import { expect, test } from "vitest";
import { World } from "../support/world.ts";
import { makeHistory } from "./history.ts";

/** Each path in a JSON value, with the types that were seen there. */
function shape(value, path, found) {
  const type = Array.isArray(value) ? "array" : typeof value;
  found[path] = new Set([...(found[path] ?? []), ...(value === null ? [] : [type])]);
  if (value === null || typeof value !== "object") return found;
  for (const [key, inner] of Object.entries(value))
    shape(inner, type === "array" ? `${path}[]` : `${path}.${key}`, found);
  return found;
}

// These are null or not by the timing of the moment.
const PASSING = /\.(activity|active_at|reason|exit_code|started_at|finished_at|base|port|result_hash|worktree)$/;

test("the JSON of each verb keeps its fields and their types; scripts depend on them", async () => {
  const found = {};
  for (const [verb, replies] of Object.entries(await makeHistory(new World())))
    for (const reply of replies) shape(reply, `${verb}: $`, found);
  const line = ([path, types]) =>
    `${path} ${PASSING.test(path) && !path.startsWith("list") ? "" : [...types].join("|")}`.trimEnd();
  const lines = Object.entries(found)
    .filter(([path]) => !/^list.*\.(activity|active_at)$/.test(path))
    .map(line);
  await expect(`${lines.sort().join("\n")}\n`).toMatchFileSnapshot("json-fields.txt");
});
