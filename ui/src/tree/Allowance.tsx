import type { Batch } from "../api/generated";
import { Countdown, dollars } from "../design/figures";

/** A batch's spend against its budget, and its deadline while that matters. For a line of facts. */
export function Allowance({ batch: { usage, budget_usd, deadline_at }, busy }: { batch: Batch; busy: boolean }) {
  const spent = usage.cost_usd ?? 0;
  return (
    <>
      {budget_usd === null ? (
        usage.cost_usd !== null && <span className="figure">{dollars(spent)}</span>
      ) : (
        <span className="figure" data-tone={spent >= budget_usd ? "amber" : undefined}>
          <meter aria-label="Budget spent" value={spent} max={budget_usd} />
          {dollars(spent)} of {dollars(budget_usd)}
        </span>
      )}
      {deadline_at !== null && busy && (
        <span className="figure" title={new Date(deadline_at).toLocaleString()}>
          deadline <Countdown to={deadline_at} />
        </span>
      )}
    </>
  );
}
