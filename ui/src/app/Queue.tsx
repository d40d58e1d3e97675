import { ChevronDown, ChevronUp } from "lucide-react";
import type { ReactNode } from "react";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { IconButton } from "../design/Button";
import { byId, VirtualList } from "../design/VirtualList";

type Props<T> = {
  label: string;
  items: T[];
  cursor: { current?: T; index: number; moveTo(index: number): void };
  row(item: T): ReactNode;
  children: ReactNode;
};

/** A list to work through, beside the item being worked on. A narrow window keeps only the steps. */
export function Queue<T extends { id: string | number }>({ label, items, cursor, row, children }: Props<T>) {
  const { current, index, moveTo } = cursor;
  useCommands([
    { ...BINDINGS.next, run: () => moveTo(index + 1) },
    { ...BINDINGS.previous, run: () => moveTo(index - 1) },
  ]);
  return (
    <div className="queue">
      <nav className="queue-list" aria-label={label}>
        <div className="sidebar-line">
          <h2 className="label grow">
            {label} · {index + 1} of {items.length}
          </h2>
          <IconButton
            icon={ChevronUp}
            label={`Previous (${spell(BINDINGS.previous)})`}
            disabled={index === 0}
            onClick={() => moveTo(index - 1)}
          />
          <IconButton
            icon={ChevronDown}
            label={`Next (${spell(BINDINGS.next)})`}
            disabled={index === items.length - 1}
            onClick={() => moveTo(index + 1)}
          />
        </div>
        <VirtualList items={items} keyOf={byId} rowHeight={46} reveal={current?.id}>
          {(item, at) => (
            <button type="button" className="item tree-row" aria-current={at === index} onClick={() => moveTo(at)}>
              {row(item)}
            </button>
          )}
        </VirtualList>
      </nav>
      <div className="pane">{children}</div>
    </div>
  );
}
