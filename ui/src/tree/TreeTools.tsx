// Above the tree: its filter and its order, and the way into selecting several tasks.

import { ArrowUpDown, ListFilter, SquareCheckBig, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { STANDINGS, type Standing, standings } from "../app/standing";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button, IconButton } from "../design/Button";
import { Input } from "../design/fields";
import { plural } from "../design/figures";
import { Menu, MenuChoice } from "../design/overlays";
import { useOverview } from "../state/queries";
import { clearFilter, isNarrowed, SORTS, type Sort, useFilter } from "./filter";
import { endSelection, selectTasks, useSelecting } from "./selection";

const SORT_NAMES = Object.keys(SORTS) as Sort[];

type Props = { count: number; onSelectAll(): void; onEnter(): void };

export function TreeTools({ count, onSelectAll, onEnter }: Props) {
  const filter = useFilter();
  const { text, standing, sort, wantsFocus } = filter;
  const isSelecting = useSelecting();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!wantsFocus) return;
    field.current?.focus();
    field.current?.select();
    useFilter.setState({ wantsFocus: false });
  }, [wantsFocus]);

  useCommands([
    { label: "Clear the filter", group: "Lists", when: isNarrowed(filter), run: clearFilter },
    ...SORT_NAMES.map((name) => ({
      label: `Sort tasks: ${SORTS[name]}`,
      group: "Lists",
      when: name !== sort,
      run: () => useFilter.setState({ sort: name }),
    })),
  ]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") clearFilter();
    else onEnter();
    field.current?.blur();
    document.getElementById("tree")?.focus();
  }

  return (
    <div className="tree-tools">
      <div className="row">
        <Input
          ref={field}
          aria-label="Filter tasks"
          placeholder={`Filter (${spell(BINDINGS.filter)})`}
          value={text}
          onText={(text) => useFilter.setState({ text })}
          onKeyDown={onKeyDown}
        />
        <Menu align="end" trigger={<IconButton icon={ListFilter} label="Filter by state" aria-current={!!standing} />}>
          <StandingChoices chosen={standing} />
        </Menu>
        <Menu align="end" trigger={<IconButton icon={ArrowUpDown} label="Sort" aria-current={sort !== "tree"} />}>
          {SORT_NAMES.map((name) => (
            <MenuChoice key={name} on={name === sort} onSelect={() => useFilter.setState({ sort: name })}>
              {SORTS[name]}
            </MenuChoice>
          ))}
        </Menu>
        <IconButton
          icon={SquareCheckBig}
          label="Select several tasks"
          aria-pressed={isSelecting}
          onClick={() => (isSelecting ? endSelection() : selectTasks([]))}
        />
      </div>
      {(isNarrowed(filter) || isSelecting) && (
        <div className="row small">
          <span className="grow clip muted" role="status">
            {standing ? `${STANDINGS[standing]}: ${count}` : plural(count, "task")}
          </span>
          <Button kind="quiet" disabled={count === 0} onClick={onSelectAll}>
            Select all
          </Button>
          {isNarrowed(filter) && <IconButton icon={X} label="Clear the filter" onClick={clearFilter} />}
        </div>
      )}
    </div>
  );
}

function StandingChoices({ chosen }: { chosen: Standing | null }) {
  const overview = useOverview();
  const tests = standings(overview);
  const choices = (Object.keys(STANDINGS) as Standing[])
    .map((standing) => ({ standing, count: overview.tasks.filter(tests[standing]).length }))
    .filter(({ standing, count }) => count > 0 || standing === chosen);
  return (
    <>
      <MenuChoice on={chosen === null} onSelect={() => useFilter.setState({ standing: null })}>
        Any state
      </MenuChoice>
      {choices.map(({ standing, count }) => (
        <MenuChoice key={standing} on={standing === chosen} onSelect={() => useFilter.setState({ standing })}>
          <span className="grow">{STANDINGS[standing]}</span>
          <span className="figure muted small">{count}</span>
        </MenuChoice>
      ))}
    </>
  );
}
