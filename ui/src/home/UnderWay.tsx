// What goes on without the human, and might surprise them: limits, landings, pull requests and servers.

import { CircleArrowUp, CirclePause, GitPullRequest, Globe, Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { type Site, visit } from "../app/everywhere";
import { pauses } from "../app/standing";
import { Countdown, clock, Elapsed, plural } from "../design/figures";
import { offerAnotherAgent } from "../inbox/limit";
import { select } from "../state/remembered";
import { sentence } from "../task/status";
import { pullRequestNumber } from "../tree/progress";
import { batchKey } from "../tree/rows";
import { openTaskAt, Row, Section, Some, titlesOf } from "./parts";

export function UnderWay({ sites }: { sites: Site[] }) {
  const rows = sites.flatMap((site) => rowsAt(site, sites.length > 1 ? site : null));
  if (rows.length === 0) return null;
  return (
    <Section title="Waiting or under way">
      <Some items={rows} first={5}>
        {(row) => row}
      </Some>
    </Section>
  );
}

function rowsAt(site: Site, named: Site | null): ReactNode[] {
  const { tasks, batches, trains } = site.overview;
  const key = (name: string) => `${site.project.place} ${name}`;
  const queuedIn = (id: string) => tasks.filter(({ batch, state }) => batch === id && state === "queued").length;
  const openBatch = (id: string) => {
    visit(site, "tasks");
    select(batchKey(id));
  };
  return [
    ...pauses(site.overview).map((pause) => (
      <Row
        key={key(`limit ${pause.agent}`)}
        icon={Hourglass}
        tone="amber"
        title={`${pause.agent} is paused until ${clock(pause.until)}`}
        detail={
          pause.queued.length > 0
            ? `${plural(pause.queued.length, "task")} will carry on then, or you can choose another agent`
            : "It has reached a limit, and carries on by itself"
        }
        site={named}
        onClick={() => offerAnotherAgent(site, pause)}
      >
        <Countdown key={pause.until} to={pause.until} />
      </Row>
    )),
    ...batches
      .filter(({ id, slots }) => slots.paused && queuedIn(id) > 0)
      .map(({ id, title }) => (
        <Row
          key={key(`paused ${id}`)}
          icon={CirclePause}
          tone="grey"
          title={title}
          detail={`Its queue is paused, with ${plural(queuedIn(id), "task")} in it`}
          site={named}
          onClick={() => openBatch(id)}
        />
      )),
    ...trains
      .filter((train) => train.tasks.length > 0)
      .map(({ target, tasks: ids, check }) => (
        <Row
          key={key(`train ${target}`)}
          icon={CircleArrowUp}
          tone="green"
          title={`${plural(ids.length, "task")} landing on ${target}`}
          detail={check ? `Checking with \`${check.command}\`` : titlesOf(tasks.filter(({ id }) => ids.includes(id)))}
          site={named}
          onClick={() => visit(site, "review")}
        >
          {check && <Elapsed key={check.started_at} since={check.started_at} />}
        </Row>
      )),
    ...tasks
      .filter(({ state }) => state === "proposed")
      .map((task) => (
        <Row
          key={key(`proposed ${task.id}`)}
          icon={GitPullRequest}
          tone="violet"
          title={task.title}
          detail={sentence(task.reason) ?? "Its pull request is open"}
          site={named}
          onClick={() => openTaskAt(site, task)}
        >
          {pullRequestNumber(task.pull_request ?? "")?.replace(/^/, "#")}
        </Row>
      )),
    ...tasks.flatMap((task) =>
      task.server?.is_listening ? (
        <Row
          key={key(`server ${task.id}`)}
          icon={Globe}
          tone="green"
          title={task.title}
          detail={`Its server is running at ${task.server.url}`}
          site={named}
          onClick={() => openTaskAt(site, task)}
        >
          <Elapsed since={task.server.started_at} />
        </Row>
      ) : (
        []
      ),
    ),
  ];
}
