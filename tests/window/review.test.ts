import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

const WRITER = `n=$(sed -n 's/^Write file \\(.*\\)\\.$/\\1/p' "$1"); grep Carefully "$1" > "file-$n.txt"`;

test("import plans, watch the tree, review, approve: the work lands on main", async () => {
  const world = new World();
  world.plans(10);
  world.agent("writer", `until test -e "$WORLD/go"; do sleep 0.05; done; ${WRITER}`);
  const before = world.git("rev-parse", "main");
  const window = await openWindow(world);

  await window.click("Import plans");
  await window.sees("1.10 Step", ".plan-list");
  expect((await window.texts(".plan-name > span")).slice(-2)).toEqual(["1.9 Step", "1.10 Step"]);
  await window.fill("Instruction", "Carefully do {title}");
  await window.sees("Carefully do 1.1 Step", ".example");
  await window.choose("Agent", "writer");
  await window.fill("Max parallel", "2");
  await window.click("Start 10 tasks");

  await window.sees("2 started, max parallel 2", "[role=tree]");
  await window.sees("8 queued", "[role=tree]");
  await window.click("Move 1.10 Step to the front");
  await world.until(({ tasks }) => tasks.find(({ state }) => state === "queued").title === "1.10 Step");
  await window.click("Raise max parallel");
  await window.sees("3 started, max parallel 3", "[role=tree]");
  await window.sees("1.10 Step", "[role=treeitem]");
  await window.click("Pause the queue");
  await window.sees("paused", "[role=tree]");

  world.write(`${world.root}/go`, "");
  await window.sees("3 to review", ".header");
  await window.until("the count in the title", () => window.xdotool("search", "--name", String.raw`^\(3\) shop`));
  expect(world.git("rev-parse", "main")).toBe(before);

  await window.press("r");
  for (let left = 3; left > 0; left--) {
    await window.sees(`1 of ${left}`, ".queue-list");
    const [title] = await window.texts("main h1");
    await window.sees(`Carefully do ${title}`, ".diff-line.added");
    await window.find("Approve");
    await window.press("Control+Enter");
  }
  await window.sees("Nothing to review");
  await window.sees("3 of 10 landed", ".header");
  expect(world.git("ls-tree", "--name-only", "main").split("\n")).toEqual([
    "README.md",
    "file-1.txt",
    "file-10.txt",
    "file-2.txt",
  ]);
  expect(world.read("file-10.txt")).toBe("Carefully do 1.10 Step\n");

  await window.press("p");
  await window.sees("Left out", ".plan-list");
  await window.sees("Nothing to start", "button:disabled");
});

test("requested changes reach the agent, and its next submission is the one that lands", async () => {
  const world = new World();
  world.agent("writer", `if grep -q louder "$1"; then echo HELLO; else echo hello; fi > greeting.txt`);
  await world.task("Greet", "writer", "--check", "cat greeting.txt");
  const window = await openWindow(world);

  await window.click("Review");
  await window.sees("hello", ".diff-line.added");
  await window.sees("Check passed");
  await window.press("c");
  await window.fill("What should change", "Say it louder");
  await window.click("Send back");

  await window.sees("Submission 2");
  await window.sees("HELLO", ".diff-line.added");
  await window.click("Approve");
  await window.sees("1 of 1 landed", ".header");
  expect(world.git("show", "main:greeting.txt")).toBe("HELLO");
});

test("a message that the commit-msg hook refuses is edited, and the edit survives until it lands", async () => {
  const world = new World();
  const hook = `#!/bin/sh\nhead -n 1 "$1" | grep -q '^SHOP-[0-9]' || { echo "Start with a ticket"; exit 1; }\n`;
  world.write(".git/hooks/commit-msg", hook, 0o755);
  world.agent("writer", `echo hello > "$COPPICE_TASK.txt"`);
  const greet = await world.untilTask(await world.task("Greet", "writer"), { state: "review" });
  const window = await openWindow(world);

  await window.click("Inbox");
  await window.click("Edit the message");
  await window.sees("Start with a ticket", ".message-editor");
  expect(await window.run(() => document.activeElement.value)).toBe(greet.submission.message);
  expect(await seriousFindings(window)).toEqual([]);
  await window.fill("Commit message", "a casual greeting");
  await window.press("Escape", "g", "r");
  await window.sees("a casual greeting", ".review-view .commit-subject");
  expect((await world.api("overview")).tasks).toMatchObject([{ state: "review" }]);

  await window.find("Approve");
  await window.press("Control+Enter");
  await window.sees("refused the message “a casual greeting”", ".decision");
  await window.sees("Start with a ticket", ".decision");
  await window.press("s");
  await window.sees("", ".message-editor :focus");
  expect(await window.run(() => document.activeElement.value)).toBe("a casual greeting");
  await window.fill("Commit message", "SHOP-7 Greet\n\nBecause it is polite.");
  await window.find("Approve");
  await window.press("Control+Enter");
  await world.untilTask(greet, { state: "landed" });
  expect(world.git("log", "-1", "--format=%B", "main")).toMatch(/^SHOP-7 Greet\n\nBecause it is polite\./);
});
