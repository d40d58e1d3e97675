import "./tree.css";
import { type KeyboardEvent, useEffect, useMemo, useState } from "react";
import { BINDINGS } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { VirtualList } from "../design/VirtualList";
import { useOverview } from "../state/queries";
import { select, setRowOpen, useOpenRows, useRemembered, useSelected } from "../state/remembered";
import { useClashes } from "./clashes";
import { type Row, treeRows } from "./rows";
import { TreeRow } from "./TreeRow";

const keyOf = (row: Row) => row.key;

export function Tree() {
  const overview = useOverview();
  const opened = useOpenRows();
  const inView = useRemembered((now) => now.view === "tasks");
  const selected = useSelected();
  const clashes = useClashes();
  const rows = useMemo(() => treeRows(overview, opened, selected), [overview, opened, selected]);

  // A fold has no view of its own, so the keyboard rests on it while the selection stays.
  const [rest, setRest] = useState<{ on: string; from?: string }>();
  const cursor = rest && rest.from === selected ? rest.on : selected;
  const index = rows.findIndex(({ key }) => key === cursor);
  const current = rows[index];

  // A focus ring here would point at another task than the one that the view's keys act on.
  useEffect(() => {
    if (!inView) document.getElementById("tree")?.blur();
  }, [inView]);

  function go(row: Row | undefined) {
    if (!row) return;
    setRest(row.kind === "fold" ? { on: row.key, from: selected } : undefined);
    if (row.kind !== "fold") select(row.key);
  }

  useCommands([
    { ...BINDINGS.next, when: inView, run: () => go(rows[index + 1]) },
    { ...BINDINGS.previous, when: inView, run: () => go(rows[index - 1]) },
  ]);

  function onKeyDown(event: KeyboardEvent) {
    const parent = () => rows.slice(0, index).findLast(({ depth }) => depth < (current?.depth ?? 0));
    const moves: Record<string, () => void> = {
      ArrowDown: () => go(rows[index + 1]),
      ArrowUp: () => go(rows[index - 1]),
      Home: () => go(rows[0]),
      End: () => go(rows.at(-1)),
      ArrowRight: () => current?.open === false && setRowOpen(current.key, true),
      ArrowLeft: () => (current?.open ? setRowOpen(current.key, false) : go(parent())),
      " ": () => current?.open !== undefined && setRowOpen(current.key, !current.open),
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    moves[event.key]?.();
  }

  if (rows.length === 0) return <p className="tree-empty muted small">No tasks yet.</p>;
  return (
    <VirtualList
      id="tree"
      className={inView ? "tree" : "tree aside"}
      role="tree"
      aria-label="Tasks"
      aria-activedescendant={current && `row-${current.key}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      items={rows}
      keyOf={keyOf}
      rowHeight={28}
      reveal={cursor}
    >
      {(row) => (
        <TreeRow row={row} clash={clashes.get(row.key)} selected={row.key === cursor} onChoose={() => go(row)} />
      )}
    </VirtualList>
  );
}
