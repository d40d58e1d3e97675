/** Runs `work` at once when idle. Requests made meanwhile share one more run, `gapMs` after it ends. */
export function coalesce(gapMs: number, work: () => Promise<unknown>) {
  let running = false;
  let wanted = false;
  async function run() {
    running = true;
    while (wanted) {
      wanted = false;
      await work().catch(console.warn);
      await new Promise((resolve) => setTimeout(resolve, gapMs));
    }
    running = false;
  }
  return () => {
    wanted = true;
    if (!running) void run();
  };
}
