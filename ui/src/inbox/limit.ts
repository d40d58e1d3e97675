import { type Site, visit } from "../app/everywhere";
import type { Pause } from "../app/standing";
import { showStanding } from "../tree/filter";
import { selectTasks } from "../tree/selection";
import { entriesOf, showEntry } from "./queue";

/** The inbox offers the other agents. Once that item is dismissed, changing the queued tasks does the same. */
export function offerAnotherAgent(site: Site, { agent, queued }: Pause) {
  const offer = entriesOf([site]).find(({ item, task }) => item.kind === "limit" && task.agent === agent);
  if (offer) return showEntry(offer);
  visit(site, "tasks");
  if (queued.length > 0) selectTasks(queued.map(({ id }) => id));
  else showStanding("paused");
}
