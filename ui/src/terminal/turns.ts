// Terminals that are only watched are drawn one at a time, and less often while the human types.
// Redrawing several in one frame is what delays an echo.

const GAP_MS = 30;
const GAP_WHILE_TYPING_MS = 150;
const TYPING_LASTS_MS = 1000;

let typedAt = Number.NEGATIVE_INFINITY;
window.addEventListener(
  "keydown",
  ({ target }) => {
    if (target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement) typedAt = performance.now();
  },
  { capture: true },
);

let last = Promise.resolve();

/** Resolves when the caller may draw. */
export function nextTurn() {
  const turn = last;
  last = turn.then(() => {
    const typing = performance.now() - typedAt < TYPING_LASTS_MS;
    return new Promise((resolve) => setTimeout(resolve, typing ? GAP_WHILE_TYPING_MS : GAP_MS));
  });
  return turn;
}
