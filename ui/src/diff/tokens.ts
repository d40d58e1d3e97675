// Colours a block of diff lines: by syntax, and by which words differ from the line they replace.

import { diffWordsWithSpace } from "diff";
import { common, createLowlight } from "lowlight";
import { isCode, type Line, pairUp } from "./patch";

export type Token = { text: string; scope?: string; changed?: boolean };

const lowlight = createLowlight(common);
lowlight.registerAlias({
  xml: ["vue", "svelte", "astro", "htm"],
  ini: ["cfg", "conf", "env"],
  ruby: ["gemfile", "rakefile"],
  markdown: ["mdx"],
});

/** A longer line is minified or data: slow to colour, and no clearer for it. */
const LONGEST_COLOURED = 1000;
/** When more of a line than this differs, marking words is noise. */
const MOST_CHANGED = 0.45;

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function bySyntax(language: string, texts: string[]): Token[][] {
  if (!lowlight.registered(language)) return texts.map((text) => [{ text }]);
  let line: Token[] = [];
  const lines = [line];
  function walk(node: Node, outer?: string) {
    if (node.type === "element") {
      const scope = String(node.properties.className ?? "").match(/hljs-([\w-]+)/)?.[1] ?? outer;
      for (const child of node.children) walk(child, scope);
    } else if (node.type === "text") {
      for (const [index, text] of node.value.split("\n").entries()) {
        if (index > 0) {
          line = [];
          lines.push(line);
        }
        if (text) line.push({ text, scope: outer });
      }
    }
  }
  const source = texts.map((text) => (text.length > LONGEST_COLOURED ? "" : text)).join("\n");
  for (const node of lowlight.highlight(language, source).children) walk(node);
  // What is reviewed must be the text itself, whatever a grammar made of it.
  return texts.map((text, index) => {
    const tokens = lines[index] ?? [];
    return tokens.map((token) => token.text).join("") === text ? tokens : [{ text }];
  });
}

/** Cuts `tokens` wherever one of `words`, which spell the same text, ends. */
function overlay(tokens: Token[], words: { value: string; added: boolean; removed: boolean }[]) {
  const [rest, cut] = [tokens.toReversed(), [] as Token[]];
  for (const { value, added, removed } of words) {
    for (let left = value.length; left > 0; ) {
      const token = rest.pop();
      if (!token) break;
      cut.push({ ...token, text: token.text.slice(0, left), changed: added || removed });
      if (token.text.length > left) rest.push({ ...token, text: token.text.slice(left) });
      left -= token.text.length;
    }
  }
  return cut;
}

export function tokenize(path: string, lines: Line[]): Token[][] {
  const language = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const tokens = new Map<Line, Token[]>();
  // Each side is a program; the two interleaved are not.
  for (const [own, other] of [
    ["deleted", "added"],
    ["added", "deleted"],
  ]) {
    if (own === "deleted" && !lines.some(({ kind }) => kind === own)) continue;
    const side = lines.filter((line) => isCode(line) && line.kind !== other);
    const coloured = bySyntax(
      language,
      side.map(({ text }) => text),
    );
    for (const [index, line] of side.entries()) tokens.set(line, coloured[index] ?? []);
  }
  for (const { old, new: now } of pairUp(lines)) {
    if (!old || !now || old === now || old.text.length + now.text.length > LONGEST_COLOURED) continue;
    const words = diffWordsWithSpace(old.text, now.text);
    const changed = words.reduce((sum, word) => sum + (word.added || word.removed ? word.value.length : 0), 0);
    if (changed > MOST_CHANGED * (old.text.trim().length + now.text.trim().length)) continue;
    const [before, after] = [words.filter(({ added }) => !added), words.filter(({ removed }) => !removed)];
    tokens.set(old, overlay(tokens.get(old) ?? [], before));
    tokens.set(now, overlay(tokens.get(now) ?? [], after));
  }
  return lines.map((line) => tokens.get(line) ?? [{ text: line.text }]);
}
