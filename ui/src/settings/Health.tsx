import { CircleCheck, CircleX, RefreshCw, TriangleAlert } from "lucide-react";
import type { Level } from "../api/generated";
import { Button } from "../design/Button";
import { Pending, Prose } from "../design/states";
import { useRead } from "../state/queries";
import { useHost } from "../state/remembered";
import type { Status } from "../task/status";
import { Group } from "./rows";

const LEVELS: Record<Level, Status> = {
  ok: { label: "Fine", icon: CircleCheck, tone: "green" },
  warning: { label: "Warning", icon: TriangleAlert, tone: "amber" },
  problem: { label: "Problem", icon: CircleX, tone: "red" },
};

export function Health() {
  const host = useHost();
  const read = useRead("doctor", {});
  if (!read.data) return <Pending read={read} what="the findings" />;
  return (
    <>
      <Group title={host === null ? "This machine" : `The host ${host}`} text="What `coppice doctor` finds.">
        {read.data.map(({ subject, level, text, fix }) => {
          const { label, icon: Icon, tone } = LEVELS[level];
          return (
            <div key={`${subject} ${text}`} className="finding">
              <Icon data-tone={tone} role="img" aria-label={label} />
              <span className="clip">{subject}</span>
              <div className="verbatim">
                <p className={level === "ok" ? "muted" : undefined}>
                  <Prose text={text} />
                </p>
                {fix && (
                  <p className="muted small">
                    <Prose text={fix} />
                  </p>
                )}
              </div>
            </div>
          );
        })}
      </Group>
      <div>
        <Button icon={RefreshCw} disabled={read.isFetching} onClick={() => read.refetch()}>
          Look again
        </Button>
      </div>
    </>
  );
}
