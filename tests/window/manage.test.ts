import { expect, test } from "vitest";
import { status } from "../support/agents.ts";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

test("some plans are tried first, and then several tasks are changed, stopped and closed together", async () => {
  const world = new World();
  world.config('default_agent = "sleeper"\nstart_gap_ms = 0');
  world.agent("sleeper", `${status("working")}; read`, "interactive");
  world.agent("other", `${status("working")}; read`, "interactive");
  world.write("plans/1-base.md", "# Base\n");
  world.write("plans/2-top.md", "---\nafter: [1-base]\n---\n# Top\n");
  world.write("plans/3-side.md", "# Side\n");
  world.write("plans/4-later.md", "# Later\n");
  const window = await openWindow(world);
  const reaches = (field, wanted) => world.until(({ tasks }) => tasks.map((task) => task[field]).join() === wanted);

  await window.click("Import");
  await window.click("Tick every plan", "input");
  await window.click("Run 2-top.md", "input");
  await window.click("Run 3-side.md", "input");
  await window.sees("it depends on 1-base.md, which is not ticked", ".plan-row");
  await window.find("Start 1 task");
  await window.click("Tick what 2-top.md depends on");
  await window.fill("Max parallel", "1");
  await window.click("Start 3 tasks");
  await reaches("title", "Base,Side,Top");
  await window.sees("1 working", ".header");
  await window.sees("", "[role=treeitem] .elapsed");

  await window.seesNo("[role=dialog]");
  await window.click("2 queued", ".tallies button");
  await window.click("Select all");
  await window.sees("2 tasks selected", "main h1");
  await window.click("Change…");
  await window.choose("Agent", "other");
  await window.click("Change 2 tasks");
  await reaches("agent", "sleeper,other,other");
  await window.click("Undo");
  await reaches("agent", "sleeper,sleeper,sleeper");

  await window.click("Clear the filter");
  await window.click("Base", "[role=treeitem]");
  await window.click("Move to front");
  await window.sees("Moved 2 tasks. 1 was refused");
  await window.sees("Only a queued task can be moved", ".chosen-row");
  expect(await seriousFindings(window)).toEqual([]);
  await window.click("Stop agents");
  await reaches("state", "stopped,stopped,stopped");
  await window.click("Close tasks");
  await window.sees("Closed 3 tasks");
  await window.click("Undo");
  await reaches("state", "stopped,stopped,stopped");
  expect((await world.api("overview")).tasks.filter(({ run }) => run > 0)).toHaveLength(1);
});

test("after an absence the window opens on Home, and one inbox answers every project", async () => {
  const world = new World();
  world.agent("writer", "echo done > cart.txt");
  world.agent("asker", `coppice ask "Which font?" --option Serif > font.txt`);
  const blog = `${world.root}/blog`;
  world.git("clone", "-q", world.repo, blog);
  const seenAt = Date.now() - 3_600_000;
  await world.text("approve", (await world.task("Add a cart", "writer", "--follow")).id, "--follow");
  await world.api(
    "new_task",
    { spec: { prompt: "Restyle the **posts**", title: "Restyle", agent: "asker" } },
    { repo: blog },
  );
  const label = await world.task("Label", "asker");
  world.write(`${world.home}/window.json`, JSON.stringify({ repo: world.repo, view: "grid", seenAt }));

  const window = await openWindow(world);
  await window.sees("Add a cart", "[aria-label^='Since you left'] .home-row");
  await window.sees("Label", "[aria-label='Needs you first'] .home-row");
  await window.click("Restyle", ".home-row");
  await window.sees("blog", ".switcher");
  await window.sees("posts", ".inbox-aside strong");
  await window.click("", ".options button");
  await window.sees("Label", "main h1");
  await window.sees("shop", ".switcher");
  await window.click("", ".options button");
  await window.sees("Nothing needs you");
  await world.untilTask(label, { state: "review" });

  await window.press("h");
  await window.until("both tasks to reach review", async () =>
    (await window.texts(".home-group h3")).includes("Reached review · 2"),
  );
  // Each project has such a row, and either task may have reached review first.
  const firstRow = await window.until("both projects' reviews", async () => {
    const rows = (await window.texts(".home-row")).filter((text) => text.startsWith("1 task to review"));
    return rows.length === 2 && rows[0];
  });
  const title = firstRow.includes("Restyle") ? "Restyle" : "Label";
  await window.click("1 task to review", ".home-row");
  await window.sees(title, "main h1");
  await window.sees("", ".sidebar.folded");
  await window.press("\\");
  await window.sees(title, "[role=treeitem]");
});
