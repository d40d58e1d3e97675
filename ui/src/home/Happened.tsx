import { CircleCheck, CircleDot, CircleX, CornerUpLeft, Eye, GitMerge, GitPullRequest, Undo2 } from "lucide-react";
import { useState } from "react";
import { explain } from "../api/errors";
import type { Site } from "../app/everywhere";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { clock } from "../design/figures";
import { Notice } from "../design/states";
import { firstLine } from "../inbox/kinds";
import { fullName } from "../state/projects";
import { useRemembered } from "../state/remembered";
import { type Status, sentence, statusOf } from "../task/status";
import { type Happening, HEADINGS, type Heading, useNews } from "./news";
import { openTaskAt, Row, Section, Some } from "./parts";

const HOUR_MS = 3_600_000;

const MARKS: Record<Heading, Omit<Status, "label">> = {
  Landed: { icon: GitMerge, tone: "green" },
  Failed: { icon: CircleX, tone: "red" },
  Reverted: { icon: Undo2, tone: "grey" },
  "Sent back": { icon: CornerUpLeft, tone: "amber" },
  "Pull request opened": { icon: GitPullRequest, tone: "violet" },
  "Reached review": { icon: Eye, tone: "violet" },
  "Nothing to land": { icon: CircleCheck, tone: "green" },
  Started: { icon: CircleDot, tone: "blue" },
};

export function Happened({ sites }: { sites: Site[] }) {
  const leftAt = useRemembered((now) => now.leftAt);
  const [openedAt] = useState(Date.now);
  const periods = [
    ...(leftAt > 0 ? [{ name: "Since you left", title: `Since you left, at ${clock(leftAt)}`, since: leftAt }] : []),
    { name: "Day", title: "In the last 24 hours", since: openedAt - 24 * HOUR_MS },
    { name: "Week", title: "In the last 7 days", since: openedAt - 7 * 24 * HOUR_MS },
  ];
  const [chosen, choose] = useState<string>();
  const period = periods.find(({ name }) => name === chosen) ?? periods[0];
  useCommands(
    periods.map(({ name }, at) => ({
      label: `Home: ${name}`,
      group: "Go to",
      key: `${at + 1}`,
      run: () => choose(name),
    })),
  );

  const reads = useNews(sites, period?.since ?? 0);
  const all = reads.flatMap(({ news }) => news ?? []).sort((left, right) => right.entry.at - left.entry.at);
  const isLoading = reads.some(({ news, error }) => !news && !error);
  const tools = (
    <div className="segments">
      {periods.map(({ name }) => (
        <button key={name} type="button" aria-pressed={name === period?.name} onClick={() => choose(name)}>
          {name}
        </button>
      ))}
    </div>
  );
  return (
    <Section title={period?.title ?? ""} tools={tools}>
      {reads.map(
        ({ site: { project }, error, retry }) =>
          error && (
            <Notice
              key={project.place}
              title={`The log of ${fullName(project)} cannot be read`}
              text={explain(error).message}
            >
              <Button onClick={() => retry?.()}>Try again</Button>
            </Notice>
          ),
      )}
      {all.length === 0 && (
        <p className="muted home-none" role="status">
          {isLoading ? "Reading the log…" : "No task started, landed or failed."}
        </p>
      )}
      {HEADINGS.map((heading) => {
        const items = all.filter((happening) => happening.heading === heading);
        return items.length > 0 && <Group key={heading} heading={heading} items={items} named={sites.length > 1} />;
      })}
    </Section>
  );
}

/** A setback says why, and what has become of the task since. Work that is in says what it was. */
function detailOf({ heading, task, entry }: Happening) {
  const now = statusOf(task).label;
  if (heading === "Started") return now;
  if (!["Failed", "Sent back", "Reverted"].includes(heading)) return task.summary && firstLine(task.summary);
  const why = sentence(entry.kind === "reverted" || !entry.reason ? null : firstLine(entry.reason));
  return [task.state !== entry.state && `Now: ${now.toLowerCase()}`, why].filter(Boolean).join(" · ");
}

function Group({ heading, items, named }: { heading: Heading; items: Happening[]; named: boolean }) {
  return (
    <div className="home-group">
      <h3 className="label">
        {heading} · {items.length}
      </h3>
      <Some items={items} first={3}>
        {(happening) => {
          const { site, task, entry } = happening;
          return (
            <Row
              key={`${site.project.place} ${task.id}`}
              {...MARKS[heading]}
              title={task.title}
              detail={detailOf(happening)}
              site={named ? site : null}
              onClick={() => openTaskAt(site, task)}
            >
              {clock(entry.at)}
            </Row>
          );
        }}
      </Some>
    </div>
  );
}
