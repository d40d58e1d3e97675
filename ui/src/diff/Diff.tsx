import "./diff.css";
import { Columns2, PanelLeft } from "lucide-react";
import { type CSSProperties, lazy, type ReactNode, useState } from "react";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { IconButton } from "../design/Button";
import { LineCounts, plural } from "../design/figures";
import { Boundary } from "../design/states";
import type { Props } from "./DiffViewer";
import { usePreference } from "./preferences";
import { lineHeightAt, useZoom, Zoom } from "./Zoom";

const DiffViewer = lazy(() => import("./DiffViewer"));

const ROOM_FOR_ALL = 1400;

/** What the caller adds: at the start of the toolbar, at its end, and to the right of the diff. */
type Slots = { scope?: ReactNode; tools?: ReactNode; aside?: ReactNode };

export function Diff({ scope, tools, aside, ...props }: Props & Slots) {
  const { files, submission, since } = props.changes;
  const [split, setSplit] = usePreference("split", false);
  // Beside the plan there is seldom room for the files too, so that has a setting of its own.
  const [showFiles, setShowFiles] = usePreference(
    aside ? "files-beside" : "files",
    !aside || window.innerWidth >= ROOM_FOR_ALL,
  );
  useCommands([
    { ...BINDINGS.split, run: () => setSplit(!split) },
    { label: "Show or hide the file tree", group: "Review", run: () => setShowFiles(!showFiles) },
  ]);
  const sum = (what: "additions" | "deletions") => files.reduce((total, file) => total + file[what], 0);
  const viewed = files.filter((file) => file.viewed).length;
  const [steps, setSteps] = useState<HTMLElement | null>(null);
  const zoom = useZoom();
  const sizes = { "--zoom": zoom / 100, "--code-line": `${lineHeightAt(zoom)}px` } as CSSProperties;
  return (
    <div className="pane diff" style={sizes}>
      <div className="diff-bar row small">
        {files.length > 1 && (
          <IconButton
            icon={PanelLeft}
            label="File tree"
            aria-pressed={showFiles}
            onClick={() => setShowFiles(!showFiles)}
          />
        )}
        {scope}
        <span className="figure muted">{plural(files.length, "file")}</span>
        {files.length > 0 && <LineCounts additions={sum("additions")} deletions={sum("deletions")} />}
        <span className="grow clip muted">
          {props.reviewing && viewed > 0 && `${viewed} of ${files.length} viewed`}
        </span>
        <div ref={setSteps} className="diff-steps" />
        <Zoom />
        <IconButton
          className="button quiet icon diff-split"
          icon={Columns2}
          label={`Split or unified (${spell(BINDINGS.split)})`}
          aria-pressed={split}
          onClick={() => setSplit(!split)}
        />
        {tools}
      </div>
      <div className="diff-layout">
        <Boundary what="the diff">
          <DiffViewer key={`${submission} ${since}`} {...props} showFiles={showFiles} toolbar={steps} />
        </Boundary>
        {aside}
      </div>
    </div>
  );
}
