// A program and its arguments, written on one line. Quotes group words; nothing is expanded.

export const joinWords = (words: string[]) =>
  words.map((word) => (/^[^\s'"\\]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|(\s+)|(.)/gs;

export function splitWords(line: string) {
  const words: string[] = [];
  let word: string | null = null;
  for (const [, single, double, escaped, bare, space, stray] of `${line} `.matchAll(PIECE)) {
    if (stray) throw { code: "invalid_input", message: "A quote is not closed", hint: `Add the closing ${stray}.` };
    if (space === undefined) word = (word ?? "") + (single ?? double?.replace(/\\(["\\])/g, "$1") ?? escaped ?? bare);
    else if (word !== null) {
      words.push(word);
      word = null;
    }
  }
  return word === null ? words : [...words, word];
}
