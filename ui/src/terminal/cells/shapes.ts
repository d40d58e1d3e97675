// The box-drawing and block characters, U+2500 to U+259F, in pixels from the top left of a cell.

import type { Outline, Point } from "./truetype";

const FIRST = 0x2500;
/** Claude Code hangs each tool's result from this, and few fonts have it. */
const HOOK = 0x23bf;
export const CHARACTERS = [HOOK, ...Array.from({ length: 0xa0 }, (_, index) => FIRST + index)];
export const WIDTH = 8;
export const HEIGHT = 18;

/** The middle of the pixel where light lines cross. */
const [X, Y] = [3.5, 8.5];
const [NONE, HEAVY, DOUBLE] = [0, 2, 3];

/** Each box character's arms (up, right, down, left): 1 is light, 2 heavy and 3 double. */
const ARMS = `
  0101 0202 1010 2020 0101 0202 1010 2020 0101 0202 1010 2020 0110 0210 0120 0220
  0011 0012 0021 0022 1100 1200 2100 2200 1001 1002 2001 2002 1110 1210 2110 1120
  2120 2210 1220 2220 1011 1012 2011 1021 2021 2012 1022 2022 0111 0112 0211 0212
  0121 0122 0221 0222 1101 1102 1201 1202 2101 2102 2201 2202 1111 1112 1211 1212
  2111 1121 2121 2112 2211 1122 1221 2212 1222 2122 2221 2222 0101 0202 1010 2020
  0303 3030 0310 0130 0330 0013 0031 0033 1300 3100 3300 1003 3001 3003 1310 3130
  3330 1013 3031 3033 0313 0131 0333 1303 3101 3303 1313 3131 3333 0110 0011 1001
  1100 0000 0000 0000 0001 1000 0100 0010 0002 2000 0200 0020 0201 1020 0102 2010`
  .trim()
  .split(/\s+/);

const DASHES = { "╌╍╎╏": 2, "┄┅┆┇": 3, "┈┉┊┋": 4 };
/** From U+2596: 1 is the upper left, 2 the upper right, 4 the lower left and 8 the lower right. */
const QUADRANTS = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];

const at = (x: number, y: number, control = false): Point => ({ x, y, control });

function rectangle(x1: number, y1: number, x2: number, y2: number) {
  const [left, right, top, bottom] = [Math.min(x1, x2), Math.max(x1, x2), Math.min(y1, y2), Math.max(y1, y2)];
  return [at(left, top), at(right, top), at(right, bottom), at(left, bottom)];
}

/** From the cell's edge on `side` to `past` its middle, and `aside` of the arm's axis. */
function stroke(side: number, past: number, aside: number, thickness: number) {
  const [from, to] = [aside - 0.5, aside - 0.5 + thickness];
  if (side === 0) return rectangle(X + from, 0, X + to, Y + past);
  if (side === 1) return rectangle(X - past, Y + from, WIDTH, Y + to);
  if (side === 2) return rectangle(X + from, Y - past, X + to, HEIGHT);
  return rectangle(0, Y + from, X + past, Y + to);
}

function lines(arms: number[]): Outline {
  return arms.flatMap((weight, side) => {
    if (weight === NONE) return [];
    // The arms that cross this one: left and right, or up and down.
    const [before, after] = side % 2 ? [arms[0], arms[2]] : [arms[3], arms[1]];
    if (weight === DOUBLE) {
      const past = (near?: number, far?: number) => (near === DOUBLE ? -0.5 : far === DOUBLE ? 1.5 : 0.5);
      return [stroke(side, past(before, after), -1, 1), stroke(side, past(after, before), 1, 1)];
    }
    const ends = before === DOUBLE && after === DOUBLE && arms[(side + 2) % 4] === NONE;
    // A heavy line's second pixel is to the right of a light one, or below it.
    const meets = (other?: number) => other === DOUBLE || (other === HEAVY && (side === 0 || side === 3));
    return [stroke(side, ends ? -0.5 : meets(before) || meets(after) ? 1.5 : 0.5, 0, weight)];
  });
}

function dashes([upright = 0, level = 0]: number[], count: number): Outline {
  const step = (upright ? HEIGHT : WIDTH) / count;
  return Array.from({ length: count }, (_, index) => {
    const [from, to] = [Math.round(index * step), Math.round((index + 1) * step) - (upright ? 2 : 1)];
    return upright ? rectangle(X - 0.5, from, X - 0.5 + upright, to) : rectangle(from, Y - 0.5, to, Y - 0.5 + level);
  });
}

function arc([, right, down]: number[]): Outline {
  const [dx, dy, radius] = [right ? 1 : -1, down ? 1 : -1, 3.5];
  const edge = (inset: number) => {
    const [x, y] = [X + dx * inset, Y + dy * inset];
    const [start, end] = [at(x, down ? HEIGHT : 0), at(right ? WIDTH : 0, y)];
    return [start, at(x, Y + dy * radius), at(x, y, true), at(X + dx * radius, y), end];
  };
  return [[...edge(-0.5), ...edge(0.5).reverse()]];
}

const diagonal = (top: number, bottom: number) => [
  at(top - 0.5, 0),
  at(top + 0.5, 0),
  at(bottom + 0.5, HEIGHT),
  at(bottom - 0.5, HEIGHT),
];

function shade(quarters: number): Outline {
  return Array.from({ length: HEIGHT }, (_, y) => {
    if (y % 2 && quarters !== 2) return quarters === 3 ? [rectangle(0, y, WIDTH, y + 1)] : [];
    return [0, 2, 4, 6].map((x) => rectangle(x + (y % 2), y, x + (y % 2) + 1, y + 1));
  }).flat();
}

/** Hinting parts shapes that merely touch, so neighbouring quadrants are drawn as one half. */
function quadrants(inked: number): Outline {
  const parts = [3, 5, 10, 12].filter((half) => (inked & half) === half);
  if (parts.length === 0) parts.push(...[1, 2, 4, 8].filter((corner) => inked & corner));
  const [x, y] = [WIDTH / 2, HEIGHT / 2];
  return parts.map((part) =>
    rectangle(part & 5 ? 0 : x, part & 3 ? 0 : y, part & 10 ? WIDTH : x, part & 12 ? HEIGHT : y),
  );
}

function block(code: number): Outline {
  const eighths = (count: number) => Math.round((HEIGHT * count) / 8);
  if (code === 0x2580) return [rectangle(0, 0, WIDTH, HEIGHT / 2)];
  if (code <= 0x2588) return [rectangle(0, HEIGHT - eighths(code - 0x2580), WIDTH, HEIGHT)];
  if (code <= 0x258f) return [rectangle(0, 0, 0x2590 - code, HEIGHT)];
  if (code === 0x2590) return [rectangle(WIDTH / 2, 0, WIDTH, HEIGHT)];
  if (code <= 0x2593) return shade(code - 0x2590);
  if (code === 0x2594) return [rectangle(0, 0, WIDTH, eighths(1))];
  if (code === 0x2595) return [rectangle(WIDTH - 1, 0, WIDTH, HEIGHT)];
  return quadrants(QUADRANTS[code - 0x2596] ?? 0);
}

export function shapeOf(code: number): Outline {
  if (code === HOOK) return [rectangle(3, 2, 4, 13), rectangle(3, 12, WIDTH, 13)];
  const character = String.fromCharCode(code);
  const arms = ARMS[code - FIRST]?.split("").map(Number);
  if (!arms) return block(code);
  if ("╭╮╯╰".includes(character)) return arc(arms);
  if (character === "╱") return [diagonal(WIDTH, 0)];
  if (character === "╲") return [diagonal(0, WIDTH)];
  if (character === "╳") return [diagonal(WIDTH, 0), diagonal(0, WIDTH)];
  const dashed = Object.entries(DASHES).find(([characters]) => characters.includes(character));
  return dashed ? dashes(arms, dashed[1]) : lines(arms);
}
