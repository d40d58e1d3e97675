// Changed files as a tree. A chain of folders with nothing else in them is one row.

import type { FileChange } from "../api/generated";

export type Node = { key: string; name: string; depth: number; file?: FileChange };

const natural = new Intl.Collator("en", { numeric: true }).compare;

/** Folders come first. A folder's key is its path with a final slash. */
export function fileTree(files: FileChange[], prefix = "", depth = 0): Node[] {
  const folders = new Map<string, FileChange[]>();
  const leaves: Node[] = [];
  for (const file of files) {
    const slash = file.path.indexOf("/", prefix.length);
    if (slash < 0) leaves.push({ key: file.path, name: file.path.slice(prefix.length), depth, file });
    else {
      const folder = file.path.slice(0, slash + 1);
      if (!folders.get(folder)?.push(file)) folders.set(folder, [file]);
    }
  }
  const branches = [...folders]
    .sort(([left], [right]) => natural(left, right))
    .flatMap(([folder, inside]) => {
      const key = deepestShared(folder, inside);
      return [{ key, name: key.slice(prefix.length, -1), depth }, ...fileTree(inside, key, depth + 1)];
    });
  return [...branches, ...leaves.sort((left, right) => natural(left.name, right.name))];
}

function deepestShared(folder: string, files: FileChange[]): string {
  const path = files[0]?.path ?? "";
  const deeper = path.slice(0, path.indexOf("/", folder.length) + 1);
  return deeper && files.every((file) => file.path.startsWith(deeper)) ? deepestShared(deeper, files) : folder;
}

export const withoutShut = (nodes: Node[], shut: string[]) =>
  nodes.filter(({ key }) => !shut.some((folder) => key !== folder && key.startsWith(folder)));
