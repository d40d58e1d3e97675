import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

const price = (rate) => `export function total(net: number) {\n  const rate = ${rate};\n  return net * rate;\n}\n`;
const viewed = (path) => `[aria-label="Viewed ${path}"][aria-checked=true]`;

test("comment on a line, see only the fix at the second look, approve, land and revert", async () => {
  const world = new World();
  world.commit({ "src/price.ts": price(1) });
  world.write(`${world.root}/first`, price(1.5));
  world.write(`${world.root}/second`, price(1.2));
  world.agent(
    "writer",
    `if grep -q "Tax is 20%" "$1"; then cp "$1" "$WORLD/heard"; cp "$WORLD/second" src/price.ts
    else cp "$WORLD/first" src/price.ts; echo "Prices include tax." >>README.md; fi`,
  );
  await world.task("Add tax", "writer", "--follow", "--check", "echo all $((6 * 7)) pass");
  const window = await openWindow(world);

  await window.click("Review");
  await window.sees("const", ".diff-line.added .syntax-keyword");
  await window.press("e");
  await window.sees("Do Add tax", ".review-details");
  await window.click("Check passed");
  await window.sees("all 42 pass", ".review-details");
  await window.press("e", "u");
  await window.sees("const rate = 1.5;", ".diff-pair .added");

  await window.press("}", "m");
  await window.sees("", ".diff-comment :focus");
  await window.type("Tax is 15%");
  await window.press("Control+Enter");
  await window.click("Edit the comment");
  await window.fill("Line comment", "Tax is 20%");
  await window.click("Save");
  await window.sees("Line 2 · not sent yet", ".diff-comment");
  expect(await seriousFindings(window)).toEqual([]);
  await window.press("v");
  await window.sees("", viewed("src/price.ts"));
  await window.press("v");
  await window.sees("2 of 2 viewed");
  await window.press("c");
  await window.sees("src/price.ts:2", ".unsent");
  await window.press("Control+Enter");

  await window.sees("Submission 2");
  expect(world.read(`${world.root}/heard`)).toContain("src/price.ts:2\n> const rate = 1.5;\nTax is 20%");
  await window.sees("Since my last look", "[aria-pressed=true]");
  await window.sees("1.2", ".diff-line.added");
  expect(await window.texts(".diff-line:is(.added, .deleted)")).toEqual(["const rate = 1.5;", "const rate = 1.2;"]);
  await window.sees("Tax is 20%", "[data-kind=code]:has(.added) + [data-kind=sent]");
  await window.sees("const rate = 1.5;", ".diff-quote");
  await window.press(";");
  await window.sees("Line changed", ".diff-comment[aria-current]");
  await window.press(":");
  await window.seesNo(".diff-comment");
  await window.click("Undo");
  await window.sees("1 comment not resolved", ".decision");
  await window.sees("Tax is 20%", ".diff-comment.sent");
  await window.press("w");
  await window.sees("const rate = 1;", ".diff-line.deleted");
  await window.sees("", viewed("README.md"));
  expect(await window.texts(viewed("src/price.ts"))).toEqual([]);
  await window.press("e");
  await window.sees("Tax is 20%", ".review-details");

  await window.find("Approve");
  expect(await seriousFindings(window)).toEqual([]);
  await window.press("Control+Enter");
  await window.sees("landed as", ".landings");
  await window.sees(world.git("rev-parse", "main").slice(0, 7), ".landings");
  expect(world.read("src/price.ts")).toBe(price(1.2));

  await window.click("Revert Add tax");
  await window.click("Revert", "[role=dialog] button");
  await window.sees("reverted by", ".landings");
  expect(world.read("src/price.ts")).toBe(price(1));
});

test("a lock file starts folded, a deleted test is pointed out, and images and renames are shown", async () => {
  const world = new World();
  const svg = (size) =>
    `<svg xmlns="http://www.w3.org/2000/svg" width="${size}" height="${size}"><circle r="9"/></svg>\n`;
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  world.commit({
    "art/logo.svg": svg(20),
    "cart.test.js": `test("adds", () => {});\ntest("removes", () => {});\n`,
    "old.txt": "same\n".repeat(9),
  });
  world.agent(
    "writer",
    `echo '${svg(40)}' >art/logo.svg; echo ${png} | base64 -d >art/dot.png; printf '\\0\\1' >data.bin
    rm cart.test.js; mv old.txt new.txt; echo '{"locked": true}' >package-lock.json`,
  );
  await world.task("Tidy", "writer", "--follow");
  const window = await openWindow(world, { size: [1280, 1400] });

  await window.click("Review");
  await window.sees("2 tests removed from cart.test.js", ".warning");
  await window.sees("40 × 40", ".diff-images");
  await window.until("every image", async () => !(await window.texts("figcaption")).some((text) => !/×/.test(text)));
  expect(await window.texts("figcaption")).toEqual(["After 1 × 1", "Before 20 × 20", "After 40 × 40"]);
  await window.click("package-lock.json");
  await window.sees("old.txt → new.txt", ".diff-file");
  await window.sees("A binary file", ".diff-remark");
  await window.sees("A lock file or generated file", ".diff-gap");
  expect((await window.texts(".diff-line")).join()).not.toContain("locked");
  await window.press("x");
  await window.sees('{"locked": true}', ".diff-line.added");
});

test("conflicts show before review, and an approval can be withdrawn from the landing queue", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("writer", `cat "$1" >README.md`);
  // The check passes at once for a submission, and waits when it is run again for the landing.
  const check = `if test -e "$WORLD/slow"; then bash -c '${door.wait}'; fi`;
  const red = await world.task("Red", "writer", "--follow", "--check", check);
  await world.task("Blue", "writer", "--follow");
  const window = await openWindow(world);

  await window.click("Review");
  await window.sees("Will conflict with Blue in README.md", ".warning");
  world.write(`${world.root}/slow`, "");
  world.commit({ other: "so that it must be checked again\n" });
  await window.click("Approve");
  await window.click("1 landing");
  await window.click("Withdraw Red");
  await world.untilTask(red, { state: "review" });
  await window.sees("1 of 2", ".queue-list");
  expect(await window.texts("main h1")).toEqual(["Blue"]);
  expect(world.read("README.md")).toBe("# Shop\n");

  await window.click("Approve");
  await world.untilTask(red, { run: 2 });
  await window.sees("It conflicts with main in: README.md", "main");
});

test("a running task's changes and conflicts appear as it works, then its check's output and a shell", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("writer", `echo one >notes.txt; ${door.wait}; echo two >>notes.txt; echo mine >README.md; ${door.wait}`);
  const task = await world.task("Notes", "writer", "--check", "wc -l notes.txt");
  await world.untilTask(task, { alive: true });
  world.commit({ "README.md": "theirs\n" });
  const window = await openWindow(world);

  await window.click("Changes");
  await window.sees("one", ".diff-line.added");
  door.open();
  await window.sees("two", ".diff-line.added");
  await window.sees("Conflicts with main in README.md", ".warning");
  // Or it would go back to its agent as soon as it had been checked.
  world.commit({ "README.md": "mine\n" });

  await window.click("Checks");
  await window.sees("No check has run");
  door.open();
  await window.sees("Check passed", ".checks");
  await window.sees("2 notes.txt", ".check-log");

  await window.click("Shell");
  await window.focusTerminal();
  await window.type("tr a-z A-Z <notes.txt\n");
  await window.terminalShows("TWO");
});

test("commits that reach the target without an approval are flagged", async () => {
  const world = new World();
  world.agent("writer", "echo new >new.txt; git add .; git commit -qm New");
  const task = await world.task("Eager", "writer", "--follow");
  const window = await openWindow(world);
  await window.sees("Eager", "main h1");
  world.git("merge", "-q", "--ff-only", task.branch);
  await window.sees("Unapproved commits are on main", "main [role=alert]");
});
