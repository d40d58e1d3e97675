import { ChevronRight } from "lucide-react";
import type { PipelineRun } from "../api/generated";
import { plural } from "../design/figures";
import { Prose } from "../design/states";

export const Warnings = ({ of: { warnings }, open }: { of: PipelineRun; open?: boolean }) =>
  warnings.length > 0 && (
    <details className="run-warnings small" open={open}>
      <summary className="row" data-tone="amber">
        <ChevronRight />
        {plural(warnings.length, "warning")}
      </summary>
      {[...new Set(warnings)].map((warning) => (
        <p key={warning} className="verbatim">
          <Prose text={warning} />
        </p>
      ))}
    </details>
  );
