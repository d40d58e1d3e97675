// A sandbox's mounts, written on one line as `HOST[:INSIDE][:rw]`. One is read-only unless it says `rw`.

import type { Mount } from "../api/generated";
import { joinWords, splitWords } from "./words";

export const writeMounts = (mounts: Mount[]) =>
  joinWords(
    mounts.map(({ host_path, container_path, readonly }) =>
      [host_path, container_path, readonly === false && "rw"].filter(Boolean).join(":"),
    ),
  );

/** Paths are absolute, so a colon that no `/` or `~/` follows is part of one. */
const MOUNT = /^(.*?)(?::(~?\/.*?))?(?::(rw|ro))?$/s;

export const readMounts = (line: string) =>
  splitWords(line).map((word): Mount => {
    const [, host_path = word, container_path, mode] = word.match(MOUNT) ?? [];
    return { host_path, ...(container_path && { container_path }), ...(mode === "rw" && { readonly: false }) };
  });
