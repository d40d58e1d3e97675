// A font whose lines and blocks fill the terminal's cell exactly, so that neighbours join.
// xterm draws these itself only with WebGL, which shows a stale screen when compositing is off.

import { CHARACTERS, HEIGHT, shapeOf, WIDTH } from "./shapes";
import { type Point, trueType } from "./truetype";

export const CELLS = "TerminalCells";
/** The text face is 0.6 em wide. A cell that is not a whole number of pixels wide has seams. */
export const fontSizeFor = (cellWidth: number) => cellWidth / 0.6;

const EM = 1000;
const PIXEL = EM / fontSizeFor(WIDTH);
/** The text face's baseline, in pixels from the top of the cell. */
const BASELINE = 14;

function toUnits({ x, y, control }: Point): Point {
  // A row clips its glyphs, so reaching past it is unseen, and covers a row that was rounded up.
  const reach = y === 0 ? -1 : y === HEIGHT ? HEIGHT + 1 : y;
  return { x: x * PIXEL, y: (BASELINE - reach) * PIXEL, control };
}

export function addCellFont() {
  const shapes = new Map(CHARACTERS.map((code) => [code, shapeOf(code).map((contour) => contour.map(toUnits))]));
  const metrics = { em: EM, advance: 600, ascent: 1020, descent: 300 };
  const face = new FontFace(CELLS, trueType(CELLS, metrics, shapes), { weight: "100 900" });
  document.fonts.add(face);
  return face.load();
}
