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

type Props = { file: PlanFile; folder: string; named: boolean; onNamed(named: boolean): void };

export function PlanRow({ file, folder, named, onNamed }: Props) {
  const { path, title, fate, reason, after, warnings } = file;
  const { icon: Icon, tone, tag } = FATES[fate];
  const short = (path: string) =>
    path.startsWith(`${folder}/`) || path.startsWith(`${folder}#`) ? path.slice(folder.length + 1) : path;
  const action = named ? "Undo" : "Run anyway";
  return (
    // biome-ignore lint/a11y/useSemanticElements: the virtual list's rows are not children of a ul
    <div className="item tree-row plan-row" role="listitem">
      <Icon data-tone={tone} />
      <div className="grow">
        <p className="plan-name verbatim" title={path}>
          {title !== null && <span className={fate === "runs" ? undefined : "muted"}>{title}</span>}
          <code className="muted">{short(path)}</code>
        </p>
        {reason && <p className="muted small verbatim">{sentence(reason)}</p>}
        {after.length > 0 && <p className="muted small verbatim">After {after.map(short).join(", ")}</p>}
        {warnings.map((warning) => (
          <p key={warning} className="small verbatim" data-tone="amber">
            {sentence(warning)}
          </p>
        ))}
      </div>
      <div className="plan-fate">
        <span className="tag" data-tone={fate === "runs" ? tone : "grey"}>
          {named && fate === "runs" ? "Will run anyway" : tag}
        </span>
        {(named || file.canRunAnyway) && (
          <Button aria-label={`${action}: ${short(path)}`} onClick={() => onNamed(!named)}>
            {action}
          </Button>
        )}
      </div>
    </div>
  );
}
