import { CircleCheck, CircleSlash, CircleX, FileText, FolderSearch } from "lucide-react";
import { useMemo } from "react";
import { explain } from "../api/errors";
import type { PlanPreview } from "../api/generated";
import { Empty } from "../design/states";
import { VirtualList } from "../design/VirtualList";
import { sentence } from "../task/status";

const pathOf = ({ path }: { path: string }) => path;

function entries({ plans, rejected }: PlanPreview) {
  return [
    ...rejected.map(({ path, reason }) => ({
      path,
      title: path,
      note: reason,
      icon: CircleX,
      tone: "red",
      tag: "Left out",
    })),
    ...plans.map(({ path, title, skip, after, state }) => {
      if (skip === null) {
        const note = after.length > 0 ? `after ${after.join(", ")}` : null;
        return { path, title, note, icon: FileText, tone: "grey", tag: null };
      }
      // With no task of its own, a plan is skipped only because its file says that it is done.
      return state === null || state === "landed"
        ? { path, title, note: skip, icon: CircleCheck, tone: "green", tag: "Done" }
        : { path, title, note: skip, icon: CircleSlash, tone: "grey", tag: "Left out" };
    }),
  ];
}

export function PlanList({ preview, error }: { preview?: PlanPreview; error: unknown }) {
  const items = useMemo(() => preview && entries(preview), [preview]);
  if (error) return <Empty icon={FolderSearch} title={explain(error).message} text={explain(error).hint} />;
  if (!items)
    return <Empty icon={FolderSearch} title="Choose a folder" text="Each Markdown file in it becomes one task." />;
  return (
    <VirtualList
      className="plan-list"
      role="list"
      aria-label="Plans"
      tabIndex={0}
      items={items}
      keyOf={pathOf}
      rowHeight={28}
    >
      {({ path, title, note, icon: Icon, tone, tag }) => (
        // biome-ignore lint/a11y/useSemanticElements: the virtual list's rows are not children of a ul
        <div className="item tree-row" role="listitem" title={path}>
          <Icon data-tone={tone} />
          <div className="grow">
            <p className={tag ? "clip muted" : "clip"}>{title}</p>
            {note && <p className="muted small verbatim">{sentence(note)}</p>}
          </div>
          {tag && <span className="tag muted">{tag}</span>}
        </div>
      )}
    </VirtualList>
  );
}
