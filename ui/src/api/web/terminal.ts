// One socket for each terminal on screen. It is not reopened here: the view attaches again when the link is back.

import type { ApiError } from "../generated";
import type { Port, Source } from "../types";
import { UNREACHABLE } from "./link";
import { dial } from "./pairing";

export function openTerminal(source: Source, receive: (batch: Uint8Array, port: Port) => void) {
  const socket = dial("/api/terminal");
  socket.binaryType = "arraybuffer";
  async function send(data: string | Uint8Array<ArrayBuffer>) {
    if (socket.readyState === WebSocket.OPEN) socket.send(data);
  }
  const port: Port = {
    keys: (keys) => send(Uint8Array.from(keys)),
    resize: (size) => send(JSON.stringify({ resize: size })),
    ack: () => send("ack"),
    async close() {
      socket.onclose = null;
      socket.close();
    },
  };
  return new Promise<Port>((resolve, reject) => {
    socket.onopen = () => send(JSON.stringify(source));
    socket.onclose = () => reject(UNREACHABLE);
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return receive(new Uint8Array(data), port);
      const { error }: { error?: ApiError } = JSON.parse(data);
      if (error) {
        reject(error);
        return socket.close();
      }
      socket.onclose = () => receive(new Uint8Array(), port);
      resolve(port);
    };
  });
}
