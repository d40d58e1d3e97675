import { CircleCheck, CircleX } from "lucide-react";
import { useState } from "react";
import type { CheckResult } from "../api/generated";
import { duration } from "../design/figures";
import { Refusal } from "../design/states";
import { useRead } from "../state/queries";

export function Check({ task, submission, check }: { task: string; submission: number; check: CheckResult }) {
  const [open, setOpen] = useState(!check.passed);
  const output = useRead("read", { task, what: "check" }, { version: submission, enabled: open });
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row small" title="Show its output">
        {check.passed ? <CircleCheck data-tone="green" /> : <CircleX data-tone="red" />}
        <span className="figure">
          Check {check.passed ? "passed" : "failed"} in {duration(check.duration_ms)}
        </span>
        <code className="muted clip">{check.command}</code>
      </summary>
      <Refusal error={output.error} />
      {output.data && <pre>{output.data.text || "It printed nothing."}</pre>}
    </details>
  );
}
