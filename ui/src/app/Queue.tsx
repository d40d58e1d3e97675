import { ChevronDown, ChevronUp, List } from "lucide-react";
import { type ReactNode, useState } from "react";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { IconButton } from "../design/Button";
import { useMedia } from "../design/useMedia";
import { byId, VirtualList } from "../design/VirtualList";

type Props<T> = {
  label: string;
  items: T[];
  cursor: { current?: T; index: number; moveTo(index: number): void };
  row(item: T): ReactNode;
  /** The window width from which the list has room beside the item. */
  besideFrom?: number;
  children: ReactNode;
};

/** A list to work through, beside the item being worked on. A narrow window shows it on request. */
export function Queue<T extends { id: string | number }>({
  label,
  items,
  cursor,
  row,
  besideFrom = 1240,
  children,
}: Props<T>) {
  const { current, index, moveTo } = cursor;
  const isCompact = useMedia(`(width < ${besideFrom}px)`);
  const [isListed, setListed] = useState(false);
  function choose(at: number) {
    setListed(false);
    moveTo(at);
  }
  useCommands([
    { ...BINDINGS.next, run: () => moveTo(index + 1) },
    { ...BINDINGS.previous, run: () => moveTo(index - 1) },
  ]);
  return (
    <div className={isCompact ? "queue compact" : "queue"}>
      <nav className="queue-list" aria-label={label}>
        <div className="sidebar-line">
          <h2 className="label grow">
            {label} · {index + 1} of {items.length}
          </h2>
          {isCompact && (
            <IconButton
              icon={List}
              label="List them all"
              aria-pressed={isListed}
              onClick={() => setListed(!isListed)}
            />
          )}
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
        {(!isCompact || isListed) && (
          <VirtualList items={items} keyOf={byId} rowHeight={46} reveal={current?.id}>
            {(item, at) => (
              <button type="button" className="item tree-row" aria-current={at === index} onClick={() => choose(at)}>
                {row(item)}
              </button>
            )}
          </VirtualList>
        )}
      </nav>
      <div className="pane">{children}</div>
    </div>
  );
}
