// What can be checked of the manual without running its examples: links, commands, options, settings and figures.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT, World } from "../support/world.ts";
import { blocksOf, commandsOf, GENERATED, MANUAL, textOf, WRITTEN, withoutBlocks } from "./pages.ts";

const blocksIn = (language) =>
  WRITTEN.flatMap((page) => blocksOf(textOf(page)).map((block) => ({ page, ...block }))).filter(
    (block) => block.language === language,
  );

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  [...withoutBlocks(textOf(page)).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const exists = (file, anchor) => fs.existsSync(`${ROOT}/${file}`) && (!anchor || anchorsOf(file).includes(anchor));

/** The links and images that lead into the repository, with their files named from its top. */
function linksOf(page) {
  const links = withoutBlocks(textOf(page)).matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)/g);
  return [...links].map(([, file, anchor]) => ({ page, file: file ? path.join(page, "..", file) : page, anchor }));
}

test.each(MANUAL)("%s opens with what it is for, and an example", (page) => {
  const text = textOf(page);
  expect(text).toMatch(/^# .+\n\n[\w`[]/);
  const opening = blocksOf(text).filter((block) => block.isOpening && block.language === "sh" && !block.isExcused);
  expect(opening.flatMap((block) => commandsOf(block.body))).not.toEqual([]);
});

test("every link leads to a file, and to a heading in it", () => {
  const links = [...WRITTEN, ...GENERATED].flatMap(linksOf);
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ file, anchor }) => !exists(file, anchor))).toEqual([]);
});

test("the README links to every page", () => {
  const linked = ["README.md", ...linksOf("README.md").map(({ file }) => file)];
  expect([...MANUAL, ...GENERATED].filter((page) => !linked.includes(page))).toEqual([]);
});

test("every page that the programs' messages name exists", () => {
  const sources = ["crates", "src-tauri/src", "ui/src"].flatMap((folder) =>
    fs.readdirSync(`${ROOT}/${folder}`, { recursive: true }).map((file) => `${folder}/${file}`),
  );
  const named = sources
    .filter((file) => /\.(rs|tsx?)$/.test(file) && !/\btests?\b/.test(file))
    .flatMap((file) => [...textOf(file).matchAll(/\b(docs\/[a-z-]+\.md)(?:#([\w-]+))?/g)]);
  expect(named).not.toEqual([]);
  expect(named.filter(([, file, anchor]) => !exists(file, anchor)).map(([name]) => name)).toEqual([]);
});

test("every shell block parses", () => {
  for (const { page, body } of blocksIn("sh"))
    expect(() => execFileSync("bash", ["-n"], { input: body, stdio: "pipe" }), page).not.toThrow();
});

test("every command and option that a page names exists", async () => {
  const world = new World();
  const helps = new Map();
  async function helpOf(verbs) {
    const key = verbs.join(" ");
    if (!helps.has(key)) helps.set(key, await world.run([...verbs, "--help"]));
    return helps.get(key);
  }
  async function unknownIn(command) {
    const words = command.replace(/'[^']*'|"[^"]*"/g, "TEXT").split(/\s+[|>&;]/)[0];
    const plain = words.replace(/ --(host|repo) \S+| --json/g, "").split(/\s+/);
    const [, verb, subverb] = plain;
    let help = await helpOf(/^[a-z]/.test(verb ?? "") ? [verb] : []);
    if (help.code === 0 && /<COMMAND>|\[COMMAND\]/.test(help.stdout) && /^[a-z]/.test(subverb ?? ""))
      help = await helpOf([verb, subverb]);
    if (help.code !== 0) return [command];
    const options = help.stdout.match(/(?<=^ +(-\w, )?)--[a-z-]+/gm) ?? [];
    return plain.filter((word) => word.startsWith("--") && !options.includes(word));
  }
  expect(await unknownIn("coppice run plans/ --fallow")).toEqual(["--fallow"]);
  expect(await unknownIn("coppice pipeline walk")).toEqual(["coppice pipeline walk"]);

  const unknown = [];
  for (const page of WRITTEN) {
    const text = textOf(page);
    const inProse = [...withoutBlocks(text).matchAll(/`([^`]+)`/g)].map(([, code]) => code);
    const inBlocks = blocksOf(text).flatMap(({ language, body }) => (language === "sh" ? commandsOf(body) : []));
    for (const command of [...inProse, ...inBlocks].filter((code) => code.startsWith("coppice ")))
      unknown.push(...(await unknownIn(command)).map((word) => `${page}: ${word} in \`${command}\``));
  }
  expect(unknown).toEqual([]);
});

test("every TOML block is a valid config.toml", async () => {
  const world = new World();
  await world.text("engine", "start");
  async function complaint(toml) {
    world.write(`${world.home}/config.toml`, toml);
    return (await world.run(["catalog"])).stderr;
  }
  expect(await complaint("max_agent = 3")).toContain("max_agent");
  for (const { page, body } of blocksIn("toml")) expect(await complaint(body), `${page}\n${body}`).toBe("");
});

test("the README's figures are those of the performance page", () => {
  const rows = textOf("README.md")
    .split("## Figures")[1]
    .split("\n## ")[0]
    .match(/^\|.*\d.*\|$/gm);
  for (const row of rows) expect(textOf("docs/performance.md")).toContain(row);
});
