// Terminals that are only watched are drawn one at a time. While the human types, each also waits
// until an echo has just been painted, which is when the next key is furthest off.

const GAP_MS = 30;
const TYPING_LASTS_MS = 1000;
/** A key may have no echo, and the next key may never come. */
const ECHO_WAIT_MS = 250;

let typedAt = Number.NEGATIVE_INFINITY;
window.addEventListener(
  "keydown",
  ({ target }) => {
    if (target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement) typedAt = performance.now();
  },
  { capture: true },
);

const pause = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

let wake = () => {};
let echoedAt = Number.NEGATIVE_INFINITY;

/** Call it when the terminal with the focus renders. A timer set there fires after the paint. */
export function noteEcho() {
  if (echoedAt > typedAt) return;
  echoedAt = performance.now();
  setTimeout(wake);
}

async function lull() {
  if (performance.now() - typedAt > TYPING_LASTS_MS) return;
  await Promise.race([new Promise<void>((resolve) => (wake = resolve)), pause(ECHO_WAIT_MS)]);
}

let last = Promise.resolve();

/** Resolves when the caller may draw. */
export function nextTurn() {
  const turn = last.then(lull);
  last = turn.then(() => pause(GAP_MS));
  return turn;
}
