import { CircleCheck, CirclePlay, CircleSlash, CircleX } from "lucide-react";
import { Button } from "../design/Button";
import { sentence } from "../task/status";
import type { PlanFile } from "./planFiles";

const FATES = {
  runs: { icon: CirclePlay, tone: "blue", tag: "Will run" },
  done: { icon: CircleCheck, tone: "green", tag: "Done" },
  skipped: { icon: CircleSlash, tone: "grey", tag: "Left out" },
  unreadable: { icon: CircleX, tone: "red", tag: "Left out" },
};

const MOST_NAMED = 3;

type Props = {
  file: PlanFile;
  folder: string;
  ticked: boolean;
  /** The unticked plans that it depends on, directly or through others. */
  lacks: string[];
  named: boolean;
  onTick(on: boolean, isRange: boolean): void;
  onTickLacking(): void;
  onNamed(named: boolean): void;
};

export function PlanRow({ file, folder, ticked, lacks, named, onTick, onTickLacking, onNamed }: Props) {
  const { path, title, fate, reason, after, warnings } = file;
  const starts = fate === "runs" && ticked && lacks.length === 0;
  const { icon: Icon, tone, tag } = FATES[fate === "runs" && !starts ? "skipped" : fate];
  const more = lacks.length > MOST_NAMED ? ` and ${lacks.length - MOST_NAMED} more` : "";
  const short = (path: string) =>
    path.startsWith(`${folder}/`) || path.startsWith(`${folder}#`) ? path.slice(folder.length + 1) : path;
  const action = named ? "Undo" : "Run anyway";
  return (
    // biome-ignore lint/a11y/useSemanticElements: the virtual list's rows are not children of a ul
    <div className="item tree-row plan-row" role="listitem">
      {fate === "runs" ? (
        <input
          type="checkbox"
          aria-label={`Run ${short(path)}`}
          checked={ticked}
          onChange={({ target, nativeEvent }) =>
            onTick(target.checked, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
          }
        />
      ) : (
        <Icon data-tone={tone} />
      )}
      <div className="grow">
        <p className="plan-name verbatim" title={path}>
          {title !== null && <span className={starts ? undefined : "muted"}>{title}</span>}
          <code className="muted">{short(path)}</code>
        </p>
        {reason && <p className="muted small verbatim">{sentence(reason)}</p>}
        {after.length > 0 && <p className="muted small verbatim">After {after.map(short).join(", ")}</p>}
        {lacks.length > 0 && (
          <p className="small verbatim" data-tone="amber">
            Held back: it depends on {lacks.slice(0, MOST_NAMED).map(short).join(", ")}
            {more}, which {lacks.length === 1 ? "is" : "are"} not ticked
          </p>
        )}
        {warnings.map((warning) => (
          <p key={warning} className="small verbatim" data-tone="amber">
            {sentence(warning)}
          </p>
        ))}
      </div>
      <div className="plan-fate">
        <span className="tag" data-tone={starts ? tone : "grey"}>
          {named && starts ? "Will run anyway" : tag}
        </span>
        {lacks.length > 0 && (
          <Button aria-label={`Tick what ${short(path)} depends on`} onClick={onTickLacking}>
            {lacks.length === 1 ? "Tick that too" : "Tick those too"}
          </Button>
        )}
        {(named || file.canRunAnyway) && (
          <Button aria-label={`${action}: ${short(path)}`} onClick={() => onNamed(!named)}>
            {action}
          </Button>
        )}
      </div>
    </div>
  );
}
