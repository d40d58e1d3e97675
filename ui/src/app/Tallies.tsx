import { type Counts, progressWords } from "./counts";
import type { Standing } from "./standing";

/** "1 working · 4 need you · 44 queued". With `onChoose`, each count is a button. */
export function Tallies({ counts, onChoose }: { counts: Counts; onChoose?(standing: Standing): void }) {
  const { working, needYou, review, queued } = counts;
  const tallies = [
    ["working", working, "working", "blue"],
    ["needsYou", needYou, needYou === 1 ? "needs you" : "need you", "amber"],
    ["review", review, "to review", "violet"],
    ["queued", queued, "queued", "grey"],
  ] as const;
  return (
    <span className="grow row tallies">
      {tallies.map(([standing, count, label, tone]) => {
        if (count === 0) return null;
        const words = (
          <>
            <b data-tone={tone}>{count}</b> {label}
          </>
        );
        return (
          <span key={standing} className="figure muted">
            {onChoose ? (
              <button type="button" title="List these tasks" onClick={() => onChoose(standing)}>
                {words}
              </button>
            ) : (
              words
            )}
          </span>
        );
      })}
    </span>
  );
}

export function Progress({ counts }: { counts: Counts }) {
  const { landed, nothingToLand, review, underWay, total } = counts;
  if (total === 0) return null;
  const share = (count: number) => ({ width: `${(100 * count) / total}%` });
  const words = progressWords(counts);
  return (
    <>
      <span
        className="progress"
        role="progressbar"
        aria-label="Progress"
        aria-valuenow={landed + nothingToLand}
        aria-valuemax={total}
        aria-valuetext={words}
      >
        <span data-tone="green" style={share(landed + nothingToLand)} />
        <span data-tone="violet" style={share(review)} />
        <span data-tone="blue" style={share(underWay)} />
      </span>
      <span className="clip muted progress-words" title={words}>
        {words}
      </span>
    </>
  );
}
