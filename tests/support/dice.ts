// Seeded random numbers, so that a failing round can be run again.

/** Gives a function that rolls a number from 0 to `sides` - 1. */
export function dice(seed) {
  let state = seed * 2654435761;
  return (sides) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 16) % sides;
  };
}
