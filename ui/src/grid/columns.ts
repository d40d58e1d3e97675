/** In pixels, with the gap: a tile that holds an agent's first 120 columns, and the smallest useful one. */
const WHOLE_LINES = 620;
const SMALLEST = { width: 328, height: 158 };

/** Tiles are wide enough for whole lines, unless that would push some of them off the screen. */
export function columnsFor(count: number, { width, height }: { width: number; height: number }) {
  const roomy = Math.min(Math.ceil(Math.sqrt(count)), Math.floor(width / WHOLE_LINES));
  const needed = Math.ceil(count / Math.max(1, Math.floor(height / SMALLEST.height)));
  return Math.max(1, Math.min(Math.max(roomy, needed), Math.floor(width / SMALLEST.width)));
}
