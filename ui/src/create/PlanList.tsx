import { CircleSlash, CircleX, FileText, FolderSearch } from "lucide-react";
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
      left: true,
    })),
    ...plans.map(({ path, title, skip, after }) => ({
      path,
      title,
      note: skip ?? (after.length > 0 ? `after ${after.join(", ")}` : null),
      icon: skip ? CircleSlash : FileText,
      tone: "grey",
      left: skip !== null,
    })),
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
      {({ path, title, note, icon: Icon, tone, left }) => (
        // biome-ignore lint/a11y/useSemanticElements: the virtual list's rows are not children of a ul
        <div className="item tree-row" role="listitem" title={path}>
          <Icon data-tone={tone} />
          <div className="grow">
            <p className={left ? "clip muted" : "clip"}>{title}</p>
            {note && <p className="muted small verbatim">{sentence(note)}</p>}
          </div>
          {left && <span className="tag muted">Left out</span>}
        </div>
      )}
    </VirtualList>
  );
}
