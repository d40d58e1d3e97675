import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import type { FileChange } from "../api/generated";
import { LineCounts } from "../design/figures";
import { VirtualList } from "../design/VirtualList";

const MARKS = {
  added: [SquarePlus, "green"],
  modified: [SquareDot, "amber"],
  deleted: [SquareMinus, "red"],
  renamed: [SquareArrowRight, "blue"],
} as const;

export function FileIcon({ file }: { file: FileChange }) {
  const [Icon, tone] = MARKS[file.status];
  return <Icon data-tone={tone} role="img" aria-label={file.status} />;
}

const pathOf = (file: FileChange) => file.path;

type Props = { files: FileChange[]; current?: string; onChoose(file: FileChange): void };

export function FileList({ files, current, onChoose }: Props) {
  return (
    <VirtualList
      className="diff-files"
      role="navigation"
      aria-label="Files"
      items={files}
      keyOf={pathOf}
      rowHeight={28}
      reveal={current}
    >
      {(file) => {
        const slash = file.path.lastIndexOf("/");
        return (
          <button
            type="button"
            className="item"
            title={file.path}
            aria-current={file.path === current}
            onClick={() => onChoose(file)}
          >
            <FileIcon file={file} />
            <span className="grow clip">
              {file.path.slice(slash + 1)} <span className="muted small">{file.path.slice(0, Math.max(0, slash))}</span>
            </span>
            {!file.binary && <LineCounts {...file} />}
          </button>
        );
      }}
    </VirtualList>
  );
}
