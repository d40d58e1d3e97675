import { once } from "node:events";
import net from "node:net";
import { onTestFinished } from "vitest";

const LOCK = "\0coppice-tests-ports";

/** Every World hands out the same ports, so tests that serve on them take turns. Call it before making the World. */
export async function takePorts() {
  for (;;) {
    const waiting = [];
    const lock = net.createServer((socket) => waiting.push(socket));
    try {
      await once(lock.listen(LOCK), "listening");
    } catch (error) {
      if (error.code !== "EADDRINUSE") throw error;
      const socket = net.connect(LOCK).on("error", () => {});
      await new Promise((resolve) => socket.resume().on("close", resolve));
      continue;
    }
    return onTestFinished(() => {
      lock.close();
      for (const socket of waiting) socket.destroy();
    });
  }
}
