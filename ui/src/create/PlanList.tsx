import { FolderSearch } from "lucide-react";
import { useMemo, useState } from "react";
import { explain } from "../api/errors";
import type { PlanPreview } from "../api/generated";
import { Button } from "../design/Button";
import { Empty } from "../design/states";
import { VirtualList } from "../design/VirtualList";
import { PlanRow } from "./PlanRow";
import { countFiles, type PlanFile, planFiles } from "./planFiles";

const pathOf = ({ path }: PlanFile) => path;

type Filter = "all" | "running" | "leftOut";

type Props = {
  preview?: PlanPreview;
  error: unknown;
  folder: string;
  /** The files that the human chose to run anyway. */
  named: string[];
  onNamed(paths: string[]): void;
};

export function PlanList({ preview, error, folder, named, onNamed }: Props) {
  const [filter, setFilter] = useState<Filter>("all");
  const files = useMemo(() => preview && planFiles(preview), [preview]);
  if (error) {
    return (
      <Empty icon={FolderSearch} title={explain(error).message} text={explain(error).hint}>
        {named.length > 0 && <Button onClick={() => onNamed([])}>Undo every “Run anyway”</Button>}
      </Empty>
    );
  }
  if (!files) return <Empty icon={FolderSearch} title="Choose a folder" text="Each plan in it becomes one task." />;

  const running = files.filter(({ fate }) => fate === "runs");
  const labels: [Filter, string][] = [
    ["all", countFiles(files)],
    ["running", `${running.length} will run`],
    ["leftOut", `${files.length - running.length} left out`],
  ];
  // A file that was just chosen stays where it was, with its Undo.
  const leftOut = files.filter(({ fate, path }) => fate !== "runs" || named.includes(path));
  const shown = { all: files, running, leftOut }[filter];
  return (
    <>
      <fieldset className="segments plan-counts" aria-label="Which files">
        {labels.map(([name, label]) => (
          <button key={name} type="button" aria-pressed={filter === name} onClick={() => setFilter(name)}>
            {label}
          </button>
        ))}
      </fieldset>
      {shown.length === 0 ? (
        <Empty icon={FolderSearch} title={filter === "running" ? "No file will run" : "No file is left out"} />
      ) : (
        <VirtualList
          key={filter}
          className="plan-list"
          role="list"
          aria-label="Files"
          tabIndex={0}
          items={shown}
          keyOf={pathOf}
          rowHeight={44}
        >
          {(file) => (
            <PlanRow
              file={file}
              folder={folder.replace(/^\.\/|\/+$/g, "")}
              named={named.includes(file.path)}
              onNamed={(on) => onNamed(on ? [...named, file.path] : named.filter((path) => path !== file.path))}
            />
          )}
        </VirtualList>
      )}
    </>
  );
}
