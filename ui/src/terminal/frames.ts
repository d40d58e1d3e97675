// The holder's frames: a kind byte, a big-endian u32 length, and the payload.

import type { Size } from "../api/backend";

type Frame =
  { kind: "bytes"; bytes: Uint8Array } | { kind: "snapshot"; size: Size; bytes: Uint8Array } | { kind: "end" };

/** Kinds that a viewer has no use for are left out. */
export function* frames(batch: Uint8Array): Generator<Frame> {
  const view = new DataView(batch.buffer, batch.byteOffset, batch.byteLength);
  for (let at = 0; at < batch.length; ) {
    const kind = view.getUint8(at);
    const start = at + 5;
    at = start + view.getUint32(at + 1);
    if (kind === 1) yield { kind: "bytes", bytes: batch.subarray(start, at) };
    if (kind === 2) {
      const size = { cols: view.getUint16(start), rows: view.getUint16(start + 2) };
      yield { kind: "snapshot", size, bytes: batch.subarray(start + 4, at) };
    }
    if (kind === 4) yield { kind: "end" };
  }
}
