use std::collections::BTreeMap;

use coppice_api::calls::GetOverview;
use coppice_api::{Result, Slots};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Selection, Session, Strings, Tool};
use crate::refs::{self, BatchRef, Group, Opaque, Ref};

const BUDGET: usize = 12_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// Tasks or batches. Default: all of yours.
    #[serde(default)]
    ids: Strings,
    /// Skip this many tasks.
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Briefing {
    next_step: String,
    counts: BTreeMap<String, u32>,
    #[schemars(with = "Vec<Opaque>")]
    batches: Vec<BatchRef>,
    #[schemars(with = "Opaque")]
    machine: Slots,
    /// Those that need the coordinator first; then failed, waiting on the human, running, queued, in review, finished.
    #[schemars(with = "Vec<Opaque>")]
    tasks: Vec<Ref>,
    omitted: usize,
    cursor: i64,
}

impl Tool for Status {
    const NAME: &'static str = "status";
    const DESCRIPTION: &'static str =
        "Your tasks, the most pressing first, with why each waits and what to do next.";
    const EFFECT: Effect = Effect::Reads;
    type Output = Briefing;

    async fn call(self, session: &Session) -> Result<Briefing> {
        let overview = session.client.call_again(GetOverview::RECENT).await?;
        let mut tasks = Selection::of(session, &overview, self.ids).await?.tasks(&overview);
        tasks.sort_by_cached_key(|task| refs::group(task, &overview.inbox));
        let has = |group: Group| tasks.iter().any(|task| refs::group(task, &overview.inbox) == group);
        let next_step = if tasks.is_empty() {
            "You have no tasks. Start them with `spawn`."
        } else if has(Group::NeedsYou) {
            "Answer or prompt the first tasks with `send`."
        } else if refs::are_at_work(&tasks, &overview) {
            "Work is under way, and Coppice starts queued tasks itself. Decide about any that failed, then wait."
        } else {
            "No task is at work. Those in review wait for the human, who alone can merge. Sum up, with any failures."
        };
        let offset = self.offset.unwrap_or(0);
        let mut size = 0;
        let fits = |told: &Ref| {
            size += told.size();
            size <= BUDGET
        };
        let listed: Vec<_> =
            tasks.iter().skip(offset).map(|task| Ref::of(task, &overview)).take_while(fits).collect();
        Ok(Briefing {
            next_step: next_step.into(),
            counts: refs::counts(&tasks),
            batches: refs::batches(&tasks, &overview).take(20).collect(),
            machine: overview.machine,
            omitted: tasks.len().saturating_sub(offset + listed.len()),
            tasks: listed,
            cursor: overview.cursor,
        })
    }
}
