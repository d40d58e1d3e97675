// Packs outlines into the smallest TrueType file that a browser accepts.

/** A curve bends towards a control point without touching it. */
export type Point = { x: number; y: number; control?: boolean };
/** Closed contours, all wound the same way. */
export type Outline = Point[][];
type Metrics = { em: number; advance: number; ascent: number; descent: number };

const u16 = (...values: number[]) => values.flatMap((value) => [(value >> 8) & 255, value & 255]);
const u32 = (...values: number[]) => values.flatMap((value) => u16(value >>> 16, value));
const zeros = (count: number) => new Array<number>(count).fill(0);
const codes = (text: string) => Array.from(text, (letter) => letter.charCodeAt(0));
const padded = (bytes: number[]) => bytes.concat(zeros(-bytes.length & 3));
const VERSION_1 = 0x10000;

/** Where each part begins when they are laid end to end, and then where the last one ends. */
function offsets(parts: number[][], start: number) {
  const all = [start];
  for (const part of parts) all.push((all.at(-1) ?? 0) + part.length);
  return all;
}

function glyph(outline: Outline, box: number[]) {
  const points = outline.flat();
  if (points.length === 0) return [];
  let last = -1;
  const ends = outline.map((contour) => (last += contour.length));
  const steps = (axis: "x" | "y") =>
    points.map((point, index) => Math.round(point[axis]) - Math.round(points[index - 1]?.[axis] ?? 0));
  const flags = points.map(({ control }) => (control ? 0 : 1));
  return padded([...u16(outline.length, ...box, ...ends, 0), ...flags, ...u16(...steps("x"), ...steps("y"))]);
}

/** `shapes` is by code point, in rising order. */
export function trueType(name: string, { em, advance, ascent, descent }: Metrics, shapes: Map<number, Outline>) {
  const [characters, outlines] = [[...shapes.keys()], [...shapes.values()]];
  const box = [0, -descent, advance, ascent];
  // Glyph 0 stands for a missing character.
  const glyphs = [[], ...outlines].map((outline) => glyph(outline, box));
  const ranges = characters.flatMap((code, index) => u32(code, code, index + 1));
  const mostPoints = Math.max(...outlines.map((outline) => outline.flat().length));
  const mostContours = Math.max(...outlines.map((outline) => outline.length));
  const tables = {
    "OS/2": [
      ...u16(1, advance, 400, 5),
      ...zeros(54),
      ...u16(0x40, Math.min(...characters), Math.max(...characters), ascent, -descent, 0, ascent, descent),
      ...zeros(8),
    ],
    cmap: [...u16(0, 1, 3, 10), ...u32(12), ...u16(12, 0), ...u32(16 + ranges.length, 0, shapes.size), ...ranges],
    glyf: glyphs.flat(),
    head: [...u32(VERSION_1, VERSION_1, 0, 0x5f0f3cf5), ...u16(3, em), ...zeros(16), ...u16(...box, 0, 1, 2, 1, 0)],
    hhea: [...u32(VERSION_1), ...u16(ascent, -descent, 0, advance, 0, 0, advance, 1), ...zeros(14), ...u16(1)],
    hmtx: [...u16(advance), ...zeros(2 * glyphs.length)],
    loca: u32(...offsets(glyphs, 0)),
    maxp: [...u32(VERSION_1), ...u16(glyphs.length, mostPoints, mostContours, 0, 0, 1), ...zeros(16)],
    name: u16(0, 2, 30, ...[1, 6].flatMap((id) => [3, 1, 0x409, id, 2 * name.length, 0]), ...codes(name)),
    post: [...u32(3 * VERSION_1), ...zeros(28)],
  };
  const entries = Object.entries(tables);
  const bodies = entries.map(([, bytes]) => padded(bytes));
  const starts = offsets(bodies, 12 + 16 * entries.length);
  // No browser reads the checksums.
  const directory = entries.flatMap(([tag, bytes], at) => [...codes(tag), ...u32(0, starts[at] ?? 0, bytes.length)]);
  const header = [...u32(VERSION_1), ...u16(entries.length, 128, 3, 16 * entries.length - 128)];
  return Uint8Array.from([header, directory, ...bodies].flat());
}
