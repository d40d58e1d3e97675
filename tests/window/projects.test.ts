import { test } from "vitest";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

test("a question in another project is counted in the title and shown in the switcher", async () => {
  const world = new World();
  world.agent("asker", `coppice ask "Which font?" --option Serif`);
  const blog = `${world.root}/blog`;
  world.git("clone", "-q", world.repo, blog);
  const window = await openWindow(world);
  const titled = (title) =>
    window.until(`the title ${title}`, () => window.xdotool("search", "--onlyvisible", "--name", title));
  await titled("^shop .* Coppice$");

  await world.api("new_task", { spec: { prompt: "Restyle", agent: "asker" } }, { repo: blog });
  await window.sees("1 elsewhere", ".switcher");
  await titled("^\\(1\\) shop");
  await window.click("shop");
  await window.sees("1 waiting", "[role=menuitem]");
  await window.click("blog");
  await window.click("Serif");
  await titled("^blog .* Coppice$");
});
