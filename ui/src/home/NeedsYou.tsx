import { CircleSlash, Eye, Inbox } from "lucide-react";
import { type Site, visit } from "../app/everywhere";
import { BINDINGS, spell } from "../commands/keys";
import { Button } from "../design/Button";
import { Elapsed, plural } from "../design/figures";
import { dependants, firstLine, KINDS } from "../inbox/kinds";
import { showEntry } from "../inbox/queue";
import { showView } from "../state/remembered";
import { selectTasks } from "../tree/selection";
import { type Need, needsIn } from "./needs";
import { openTaskAt, Row, Section, Some, titlesOf } from "./parts";

export function NeedsYou({ sites }: { sites: Site[] }) {
  const needs = needsIn(sites);
  const inbox = needs.some((need) => !("tasks" in need)) && (
    <Button icon={Inbox} keys={spell(BINDINGS.inbox)} onClick={() => showView("inbox")}>
      Work through the inbox
    </Button>
  );
  return (
    <Section title="Needs you first" tools={inbox}>
      {needs.length === 0 && <p className="muted home-none">Nothing needs you.</p>}
      <Some items={needs} first={6} isAlwaysShown={({ kind }) => kind === "review" || kind === "interviews"}>
        {(need) => <NeedRow key={need.key} need={need} named={sites.length > 1} />}
      </Some>
    </Section>
  );
}

function NeedRow({ need, named }: { need: Need; named: boolean }) {
  const site = named ? need.site : null;
  if (need.kind === "item") {
    const { item, task } = need.entry;
    const { icon, tone, label } = KINDS[item.kind];
    const detail = `${label}: ${firstLine(item.text)}`;
    return (
      <Row icon={icon} tone={tone} title={task.title} detail={detail} site={site} onClick={() => showEntry(need.entry)}>
        {item.unblocks > 0 && `${dependants(item)} · `}
        <Elapsed since={item.created_at} /> ago
      </Row>
    );
  }
  if ("entries" in need) {
    const { entries, kind } = need;
    const { icon, tone } = KINDS[kind === "interviews" ? "question" : "notice"];
    const title = plural(entries.length, kind === "interviews" ? "interview question" : "notice");
    const detail = titlesOf([...new Set(entries.map(({ task }) => task))]);
    const show = () => entries[0] && showEntry(entries[0]);
    return <Row icon={icon} tone={tone} title={title} detail={detail} site={site} onClick={show} />;
  }
  const { tasks } = need;
  const count = plural(tasks.length, "task");
  if (need.kind === "review") {
    const review = () => visit(need.site, "review");
    return (
      <Row
        icon={Eye}
        tone="violet"
        title={`${count} to review`}
        detail={titlesOf(tasks)}
        site={site}
        onClick={review}
      />
    );
  }
  const showBlocked = () => {
    if (tasks[0]) openTaskAt(need.site, tasks[0]);
    if (tasks.length > 1) selectTasks(tasks.map(({ id }) => id));
  };
  return (
    <Row
      icon={CircleSlash}
      tone="amber"
      title={`${count} blocked`}
      detail={titlesOf(tasks)}
      site={site}
      onClick={showBlocked}
    />
  );
}
