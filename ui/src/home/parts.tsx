// The pieces that each section of Home is made of.

import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Task } from "../api/generated";
import { type Site, visit } from "../app/everywhere";
import { Button } from "../design/Button";
import { Prose } from "../design/states";
import { fullName } from "../state/projects";
import type { Tone } from "../task/status";
import { openTask } from "../task/TaskLink";

export function Section({ title, tools, children }: { title: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <section className="home-section" aria-label={title}>
      <header className="row">
        <h2 className="grow">{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

type RowProps = {
  icon: LucideIcon;
  tone: Tone;
  title: string;
  detail?: string | null;
  /** Named if there are several projects. */
  site: Site | null;
  /** A figure at the right. */
  children?: ReactNode;
  onClick(): void;
};

export function Row({ icon: Icon, tone, title, detail, site, children, onClick }: RowProps) {
  return (
    <button type="button" className="item home-row" onClick={onClick}>
      <Icon data-tone={tone} />
      <span className="grow home-words">
        <span className="clip home-title">{title}</span>
        {detail && (
          <span className="clip muted small home-detail" title={detail}>
            <Prose text={detail} />
          </span>
        )}
      </span>
      {site && <span className="tag clip">{fullName(site.project)}</span>}
      <span className="figure muted small home-figure">{children}</span>
    </button>
  );
}

const MORE = 50;

type SomeProps<T> = { items: T[]; first: number; isAlwaysShown?(item: T): boolean; children(item: T): ReactNode };

/** The first few rows, and more of them on request. */
export function Some<T>({ items, first, isAlwaysShown, children }: SomeProps<T>) {
  const [count, setCount] = useState(first);
  // The button takes as much room as one row.
  const shown = items.filter((item, index) => index < count || items.length === count + 1 || isAlwaysShown?.(item));
  const rest = items.length - shown.length;
  return (
    <>
      {shown.map(children)}
      {rest > 0 && (
        <Button kind="quiet" onClick={() => setCount(count + MORE)}>
          {rest > MORE ? `Show ${MORE} of ${rest} more` : `Show ${rest} more`}
        </Button>
      )}
    </>
  );
}

export function openTaskAt(site: Site, task: Task) {
  visit(site, "tasks");
  openTask(task);
}

const MOST_NAMED = 6;

export function titlesOf(tasks: Task[]) {
  const titles = tasks.slice(0, MOST_NAMED).map(({ title }) => title);
  return tasks.length > MOST_NAMED ? `${titles.join(", ")} and ${tasks.length - MOST_NAMED} more` : titles.join(", ");
}
