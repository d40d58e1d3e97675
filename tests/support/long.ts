// Marks the tests that a plain `npm test` leaves out. See "Long runs" in docs/contributing.md.

export const LONG = { tags: ["long"] };

/** Each start of one of these takes several seconds of CPU time. */
const SLOW_CLIS = ["gemini", "opencode", "qwen"];

/** For a test that repeats with every CLI, and that other tests of the slow ones cover in its main parts. */
export const longIfSlow = (cli) => (SLOW_CLIS.includes(cli) ? LONG : {});
