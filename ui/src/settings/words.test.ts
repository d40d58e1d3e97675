import { expect, test } from "vitest";
import { joinWords, splitWords } from "./words";

test("any words survive being shown and saved again", () => {
  const words = ["/My Apps/agent", "{prompt_file}", "", "it's", 'say "hi"', "a\\b", "$HOME"];
  expect(splitWords(joinWords(words))).toEqual(words);
});

test("quotes group words, and one left open is refused", () => {
  expect(splitWords(`  run --name="a \\"b\\"" c\\ d `)).toEqual(["run", '--name=a "b"', "c d"]);
  expect(() => splitWords("run 'oops")).toThrow("A quote is not closed");
});
