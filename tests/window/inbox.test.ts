import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

test("one key answers a question and moves on to the next", async () => {
  const world = new World();
  world.agent("asker", `coppice ask "Include archived rows?" --option Yes --option No > answer.txt`);
  const first = await world.task("First", "asker");
  await world.until(({ inbox }) => inbox.length === 1);
  const window = await openWindow(world);
  await window.sees("1 needs you", ".header");
  await window.press("i");
  await window.sees("First", "main h1");

  const second = await world.task("Second", "asker");
  await window.sees("2 need you", ".header");
  await window.find("", ".options button");
  await window.press("2");
  await window.sees("Second", "main h1");
  await window.press("o");
  await window.type("Only this year's");
  await window.find("Answer");
  await window.press("Enter");
  await window.sees("Nothing needs you");

  const answerOf = async (task) =>
    world.read(`${(await world.untilTask(task, { state: "review" })).worktree}/answer.txt`);
  expect(await answerOf(first)).toBe("No\n");
  expect(await answerOf(second)).toBe("Only this year's\n");
});

test("HTML in a title, a plan, a question and a diff is shown as text", async () => {
  const html = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`;
  const world = new World();
  world.write("plans/1-markup.md", `# ${html}\n\nBody ${html} [link](javascript:window.ran=1)\n`);
  world.write(`${world.root}/html`, html);
  world.agent(
    "markup",
    `cp "$WORLD/html" page.html; coppice ask "$(cat page.html)" --option "<b>Yes</b>"; coppice report --summary "$(cat page.html)"`,
  );
  await world.text("run", "plans", "--agent", "markup");
  const window = await openWindow(world);
  async function showsAsText(selector) {
    await window.sees(html, selector);
    const made = await window.run(
      () => document.querySelectorAll("img[src=x], body script, [href^=javascript]").length,
    );
    expect([made, await window.run(() => "ran" in window)]).toEqual([0, false]);
  }

  await showsAsText("[role=treeitem]");
  await window.click("<img");
  await showsAsText("main h1");
  await window.click("Plan");
  await showsAsText(".markdown p");
  await showsAsText(".asked");
  await window.click("<b>Yes</b>");
  await window.click("Review");
  await showsAsText(".diff-line.added");
  await showsAsText(".summary");
});

test("work that reached the target unapproved is flagged in the tree, and its notice can be dismissed", async () => {
  const world = new World();
  world.agent("hasty", "touch hasty.txt; git add .; git commit -qm Hasty");
  const task = await world.task("Hasty", "hasty", "--follow");
  const window = await openWindow(world);
  world.git("merge", "-q", "--ff-only", task.branch);
  await window.sees("Hasty", "[role=treeitem]:has([aria-label='Reached the target unapproved'])");
  await window.press("i");
  await window.sees("without an approval", ".asked");
  await window.find("Dismiss");
  await window.press("d");
  await window.sees("Nothing needs you");
});
