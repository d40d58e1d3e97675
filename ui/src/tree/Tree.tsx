import "./tree.css";
import { type KeyboardEvent, type MouseEvent, useEffect, useMemo, useState } from "react";
import { BINDINGS } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { VirtualList } from "../design/VirtualList";
import { useOverview } from "../state/queries";
import { select, setRowOpen, useOpenRows, useRemembered, useSelected } from "../state/remembered";
import { useClashes } from "./clashes";
import { clearFilter, filtered, isFlat, useFilter } from "./filter";
import { flatRows, type Row, treeRows } from "./rows";
import { selectTasks } from "./selection";
import { TreeRow } from "./TreeRow";
import { TreeTools } from "./TreeTools";
import { useSelectingRows } from "./useSelectingRows";

const keyOf = (row: Row) => row.key;

/** In a folded sidebar it draws nothing, and its keys still work. */
export function Tree({ folded = false }: { folded?: boolean }) {
  const overview = useOverview();
  const opened = useOpenRows();
  const inView = useRemembered((now) => now.view === "tasks");
  const selected = useSelected();
  const clashes = useClashes();
  const filter = useFilter();
  const listed = useMemo(() => filtered(overview, filter), [overview, filter]);
  const flat = isFlat(filter);
  const rows = useMemo(
    () => (flat ? flatRows(listed) : treeRows(overview, opened, selected)),
    [flat, listed, overview, opened, selected],
  );
  const shown = inView ? rows.find(({ key }) => key === selected) : undefined;
  const { isSelecting, toggle, extend, tickOf } = useSelectingRows(overview, rows, shown);

  // The keyboard rests on a fold, which has no page, or on any row while selecting. The page stays as it is.
  const [rest, setRest] = useState<{ on: string; from?: string; isSelecting: boolean }>();
  const cursor = rest && rest.from === selected && rest.isSelecting === isSelecting ? rest.on : selected;
  const index = rows.findIndex(({ key }) => key === cursor);
  const current = rows[index];

  // A focus ring here would point at another task than the one that the view's keys act on.
  useEffect(() => {
    if (!inView) document.getElementById("tree")?.blur();
  }, [inView]);

  function go(row: Row | undefined) {
    if (!row) return;
    const rests = isSelecting || row.kind === "fold";
    setRest(rests ? { on: row.key, from: selected, isSelecting } : undefined);
    if (!rests) select(row.key);
  }

  function tick(row: Row | undefined, how: "one" | "range") {
    if (!row) return;
    if (how === "one") toggle(row);
    else extend(row, inView ? current : undefined);
    setRest({ on: row.key, from: selected, isSelecting: true });
  }

  function onRowClick(row: Row, event: MouseEvent) {
    const isOn = (selector: string) => event.target instanceof Element && event.target.closest(selector) !== null;
    if (event.shiftKey) tick(row, "range");
    else if (event.ctrlKey || event.metaKey || isOn(".tick")) tick(row, "one");
    else if (isOn(".chevron") || row.kind === "fold") setRowOpen(row.key, !row.open);
    else if (isSelecting) tick(row, "one");
    else go(row);
  }

  const selectAll = () => selectTasks(listed.map(({ id }) => id));
  useCommands([
    { ...BINDINGS.next, when: inView, run: () => go(rows[index + 1]) },
    { ...BINDINGS.previous, when: inView, run: () => go(rows[index - 1]) },
    { ...BINDINGS.selectNext, when: inView, run: () => tick(rows[index + 1], "range") },
    { ...BINDINGS.selectPrevious, when: inView, run: () => tick(rows[index - 1], "range") },
    // Elsewhere Ctrl-A selects text.
    { ...BINDINGS.selectAll, key: isSelecting ? "a" : undefined, when: listed.length > 0, run: selectAll },
  ]);

  function onKeyDown(event: KeyboardEvent) {
    const withControl = event.ctrlKey || event.metaKey;
    const move = (row: Row | undefined) => (event.shiftKey ? tick(row, "range") : go(row));
    const parent = () => rows.slice(0, index).findLast(({ depth }) => depth < (current?.depth ?? 0));
    const fold = () => current?.open !== undefined && setRowOpen(current.key, !current.open);
    const moves: Record<string, () => void> = {
      ArrowDown: () => move(rows[index + 1]),
      ArrowUp: () => move(rows[index - 1]),
      Home: () => move(rows[0]),
      End: () => move(rows.at(-1)),
      ArrowRight: () => current?.open === false && setRowOpen(current.key, true),
      ArrowLeft: () => (current?.open ? setRowOpen(current.key, false) : go(parent())),
      " ": () => (isSelecting || withControl || current?.open === undefined ? tick(current, "one") : fold()),
      ...(withControl && { a: selectAll }),
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    moves[event.key]?.();
  }

  if (folded) return null;
  if (overview.tasks.length === 0) return <p className="tree-empty muted small">No tasks yet.</p>;
  return (
    <>
      <TreeTools count={listed.length} onSelectAll={selectAll} onEnter={() => go(current ?? rows[0])} />
      {rows.length === 0 ? (
        <div className="tree-empty stack">
          <p className="muted small">No task matches.</p>
          <Button
            onClick={() => (filter.text || filter.standing ? clearFilter() : useFilter.setState({ sort: "tree" }))}
          >
            Show every task
          </Button>
        </div>
      ) : (
        <VirtualList
          id="tree"
          className={inView ? "tree" : "tree aside"}
          role="tree"
          aria-label="Tasks"
          aria-multiselectable={isSelecting || undefined}
          aria-activedescendant={current && `row-${current.key}`}
          tabIndex={0}
          onKeyDown={onKeyDown}
          items={rows}
          keyOf={keyOf}
          rowHeight={28}
          reveal={cursor}
        >
          {(row) => (
            <TreeRow
              row={row}
              clash={clashes.get(row.key)}
              isCursor={row.key === cursor}
              tick={tickOf(row)}
              onClick={(event) => onRowClick(row, event)}
            />
          )}
        </VirtualList>
      )}
    </>
  );
}
