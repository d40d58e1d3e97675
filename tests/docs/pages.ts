// Reads the manual's pages and their code blocks.

import fs from "node:fs";
import { ROOT } from "../support/world.ts";

const markdownIn = (folder) =>
  fs
    .readdirSync(`${ROOT}/${folder}`)
    .filter((file) => file.endsWith(".md"))
    .map((file) => `${folder}/${file}`);

/** The pages that must open with an example. */
export const MANUAL = ["README.md", ...markdownIn("docs")];

/** Those and the other pages that people write. */
export const WRITTEN = [...MANUAL, "CHANGELOG.md", "examples/shop/README.md"];

export const GENERATED = markdownIn("docs/reference");

export const textOf = (page) => fs.readFileSync(`${ROOT}/${page}`, "utf8");

const BLOCK = /^( *<!-- Not run: .+ -->\n)?( *)```(\w*)(?: file=(\S+))?\n([\s\S]*?)^ *```$/gm;

export const withoutBlocks = (text) => text.replace(BLOCK, "");

/** The fenced blocks, in order. `isOpening` says that no section has begun yet. */
export function blocksOf(text) {
  return [...text.matchAll(BLOCK)].map(({ 1: excuse, 2: indent, 3: language, 4: file, 5: body, index }) => ({
    language,
    file,
    body: body.replace(new RegExp(`^${indent}`, "gm"), ""),
    isExcused: Boolean(excuse),
    isOpening: !/^## /m.test(withoutBlocks(text.slice(0, index))),
  }));
}

/** A shell block's commands, without their comments. */
export const commandsOf = (body) =>
  body
    .replaceAll("\\\n", "")
    .split("\n")
    .map((line) => line.replace(/(^|\s+)# .*/, "").trim())
    .filter(Boolean);
