import type { KeyboardEvent } from "react";
import { BINDINGS } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { isChange, type Row } from "./rows";
import type { Reading } from "./useReading";

/** `at` is the row that keys act on. Returns the handler for the keys that need the diff to have the focus. */
export function useDiffKeys(reading: Reading, at: number, focus: () => void) {
  const { rows, files, reviewing, cursor } = reading;
  const file = reading.byPath.get(rows[at]?.path ?? "");
  const index = file ? files.indexOf(file) : -1;
  const side = cursor?.side ?? "new";

  function seek(by: number, wanted: (row: Row, index: number) => boolean, from = at + by) {
    for (let next = from, row = rows[next]; row; next += by, row = rows[next]) {
      if (!wanted(row, next)) continue;
      reading.point(row, side, "auto");
      return row;
    }
  }
  // A file that has not been read yet has changes too, and stopping there reads it.
  const startsChange = (row: Row, index: number) =>
    ["unread", "images", "folded"].includes(row.kind) || (isChange(row) && !isChange(rows[index - 1]));
  const focusing = (move: () => unknown) => () => {
    move();
    focus();
  };

  function markAndGoOn() {
    if (!file) return;
    reading.mark(file);
    const others = [...files.slice(index + 1), ...files.slice(0, index)];
    if (!file.viewed) reading.goToFile(others.find(({ viewed }) => !viewed)?.path);
  }
  function comment() {
    const onLine = rows[at]?.key === cursor?.key && rows[at]?.kind === "code";
    const row = onLine ? rows[at] : seek(1, (row) => row.path === file?.path && isChange(row), at);
    if (row?.kind === "code") reading.comment(row, side);
  }

  useCommands([
    { ...BINDINGS.nextFile, run: focusing(() => reading.goToFile(files[index + 1]?.path)) },
    { ...BINDINGS.previousFile, run: focusing(() => reading.goToFile(files[index - 1]?.path)) },
    { ...BINDINGS.nextChange, run: focusing(() => seek(1, startsChange)) },
    { ...BINDINGS.previousChange, run: focusing(() => seek(-1, startsChange)) },
    { ...BINDINGS.fold, run: () => file && reading.fold(file) },
    { ...BINDINGS.whole, run: () => file && reading.toggleWhole(file) },
    { ...BINDINGS.viewed, when: reviewing, run: markAndGoOn },
    { ...BINDINGS.comment, when: reviewing, run: comment },
  ]);

  return (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget) return;
    const row = rows[at];
    if (event.key === "ArrowDown" || event.key === "ArrowUp")
      seek(event.key === "ArrowDown" ? 1 : -1, ({ kind }) => kind === "code" || kind === "file");
    else if (row && (event.key === "ArrowLeft" || event.key === "ArrowRight"))
      reading.point(row, event.key === "ArrowLeft" ? "old" : "new");
    else return;
    event.preventDefault();
  };
}
