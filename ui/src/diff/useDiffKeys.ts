import type { KeyboardEvent } from "react";
import { BINDINGS } from "../commands/keys";
import { type Command, useCommands } from "../commands/registry";
import { REVIEW_KEYS } from "../review/keys";
import { resolveComment } from "./notes";
import { isChange, isComment, type Row } from "./rows";
import type { Reading } from "./useReading";

/** What the keys ask of the viewer. Only a diff with a summary above it has `showSummary`. */
type Viewer = { focus(): void; find(): void; showSummary?(): void };

export type DiffCommands = ReturnType<typeof useDiffKeys>["commands"];

/** `at` is the row that keys act on. `onArrow` handles the keys that need the diff to have the focus. */
export function useDiffKeys(reading: Reading, at: number, { focus, find, showSummary }: Viewer) {
  const { task, rows, files, reviewing, cursor } = reading;
  const here = rows[at];
  const pointed = here?.key === cursor?.key ? here : undefined;
  // Above the first file there may be comments on files that the diff does not have.
  const index = files.findIndex(({ path }) => path === here?.path);
  const file = files[Math.max(index, 0)];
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
    const place = files.indexOf(file);
    const others = [...files.slice(place + 1), ...files.slice(0, place)];
    if (!file.viewed) reading.goToFile(others.find(({ viewed }) => !viewed)?.path);
  }
  function comment() {
    if (pointed?.kind === "code") return reading.comment(pointed, side);
    const above = rows[at - 1];
    if (pointed && isComment(pointed) && above?.kind === "code") return reading.comment(above, side);
    const row = seek(1, (row) => row.path === file?.path && isChange(row), at);
    if (row?.kind === "code") reading.comment(row, side);
  }

  const hasFiles = files.length > 0;
  const commands = {
    nextFile: {
      ...BINDINGS.nextFile,
      when: hasFiles,
      run: focusing(() => reading.goToFile(files[index + 1]?.path)),
    },
    previousFile: {
      ...BINDINGS.previousFile,
      when: hasFiles,
      run: focusing(() => reading.goToFile(files[index - 1]?.path)),
    },
    nextChange: { ...BINDINGS.nextChange, when: hasFiles, run: focusing(() => seek(1, startsChange)) },
    previousChange: { ...BINDINGS.previousChange, when: hasFiles, run: focusing(() => seek(-1, startsChange)) },
    fold: { ...BINDINGS.fold, run: () => file && reading.fold(file) },
    whole: { ...BINDINGS.whole, run: () => file && reading.toggleWhole(file) },
    viewed: { ...BINDINGS.viewed, when: reviewing, run: markAndGoOn },
    comment: { ...BINDINGS.comment, when: reviewing && hasFiles, run: comment },
    nextComment: {
      ...REVIEW_KEYS.nextComment,
      run: focusing(() => seek(1, isComment, pointed ? at + 1 : at) ?? seek(1, isComment, 0)),
    },
    resolve: {
      ...REVIEW_KEYS.resolve,
      when: pointed?.kind === "sent",
      run: () => pointed?.kind === "sent" && resolveComment(task, pointed.comment),
    },
    find: { ...REVIEW_KEYS.find, when: hasFiles, run: find },
    summary: {
      label: "Back to the summary",
      group: "Review",
      when: hasFiles && showSummary !== undefined,
      run: focusing(() => showSummary?.()),
    },
  } satisfies Record<string, Command>;
  useCommands(Object.values(commands));

  function onArrow(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp")
      seek(event.key === "ArrowDown" ? 1 : -1, ({ kind }) => kind === "code" || kind === "file" || kind === "sent");
    else if (here && (event.key === "ArrowLeft" || event.key === "ArrowRight"))
      reading.point(here, event.key === "ArrowLeft" ? "old" : "new");
    else return;
    event.preventDefault();
  }
  return { commands, onArrow };
}
