import { FolderSearch } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { explain } from "../api/errors";
import { Button } from "../design/Button";
import { plural } from "../design/figures";
import { Empty } from "../design/states";
import { VirtualList } from "../design/VirtualList";
import { PlanRow } from "./PlanRow";
import { countFiles, type PlanFile, planFiles } from "./planFiles";
import { isTicked } from "./ticking";
import type { Listing } from "./usePlanPreview";

const pathOf = ({ path }: PlanFile) => path;

type Filter = "all" | "running" | "leftOut";

export function PlanList({ listing }: { listing: Listing }) {
  const { preview, error, folder, named, setNamed: onNamed, ticked, setTicked, starting, lacking } = listing;
  const lastTicked = useRef<string>(undefined);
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

  const runnable = files.filter(({ fate }) => fate === "runs").map(pathOf);
  const starts = new Set(starting.map(({ path }) => path));
  const running = files.filter(({ path }) => starts.has(path));
  const tickedCount = runnable.filter((path) => isTicked(ticked, path)).length;
  const labels: [Filter, string][] = [
    ["all", countFiles(files)],
    ["running", `${running.length} will run`],
    ["leftOut", `${files.length - running.length} left out`],
  ];
  // A file that was just chosen stays where it was, with its Undo.
  const leftOut = files.filter(({ path }) => !starts.has(path) || named.includes(path));
  const shown = { all: files, running, leftOut }[filter];

  function tick(paths: string[], on: boolean) {
    const next = new Set(ticked ?? runnable);
    for (const path of paths) {
      if (on) next.add(path);
      else next.delete(path);
    }
    setTicked(next);
  }

  function onTick(path: string, on: boolean, isRange: boolean) {
    const listed = shown.filter(({ fate }) => fate === "runs").map(pathOf);
    const to = listed.indexOf(path);
    const from = isRange ? listed.indexOf(lastTicked.current ?? "") : -1;
    tick(from < 0 ? [path] : listed.slice(Math.min(from, to), Math.max(from, to) + 1), on);
    lastTicked.current = path;
  }

  return (
    <>
      <fieldset className="segments plan-counts" aria-label="Which files">
        {labels.map(([name, label]) => (
          <button key={name} type="button" aria-pressed={filter === name} onClick={() => setFilter(name)}>
            {label}
          </button>
        ))}
      </fieldset>
      {runnable.length > 1 && (
        <label className="row plan-all small">
          <input
            type="checkbox"
            aria-label="Tick every plan"
            checked={tickedCount === runnable.length}
            ref={(box) => {
              if (box) box.indeterminate = tickedCount > 0 && tickedCount < runnable.length;
            }}
            onChange={(event) => setTicked(event.target.checked ? null : new Set())}
          />
          <span className="muted">
            {tickedCount} of {plural(runnable.length, "plan")} ticked
          </span>
          {lacking.size > 0 && <span data-tone="amber">{lacking.size} held back by an unticked plan</span>}
        </label>
      )}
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
              ticked={isTicked(ticked, file.path)}
              lacks={lacking.get(file.path) ?? []}
              onTick={(on, isRange) => onTick(file.path, on, isRange)}
              onTickLacking={() => tick(lacking.get(file.path) ?? [], true)}
              named={named.includes(file.path)}
              onNamed={(on) => onNamed(on ? [...named, file.path] : named.filter((path) => path !== file.path))}
            />
          )}
        </VirtualList>
      )}
    </>
  );
}
