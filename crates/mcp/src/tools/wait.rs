use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::time::Duration;

use coppice_api::calls::{GetEvents, GetOverview};
use coppice_api::{Event, Overview, Result, Task};
use coppice_core::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::{Effect, LONGEST_WAIT_S, Selection, Session, Strings, Tool};
use crate::refs::{self, BatchRef, Opaque, Ref};

/// With the rest of the reply, under 4 kB.
const BUDGET: usize = 3400;
/// With more tasks than this, a plain success is only counted.
const MOST_TOLD: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// Tasks or batches. Default: all of yours.
    #[serde(default)]
    ids: Strings,
    /// Default: any. Both return early for a question or a failure.
    #[serde(default)]
    until: Until,
    /// From the last reply.
    cursor: Option<i64>,
    /// At most 50, which is the default.
    timeout_s: Option<u32>,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Until {
    #[default]
    Any,
    All,
}

#[derive(Serialize, JsonSchema)]
pub struct News {
    /// The tasks with news, as they are now.
    #[schemars(with = "Vec<Opaque>")]
    changed: Vec<Ref>,
    /// Successes that are left out of `changed`, because there are so many.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
    /// Those of theirs that have a winner, or are pipelines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Opaque>")]
    batches: Vec<BatchRef>,
    counts: BTreeMap<String, u32>,
    /// None of them will do more unless someone acts.
    all_finished: bool,
    /// There is more news than fits; call again.
    more: bool,
    timed_out: bool,
    cursor: i64,
}

impl Tool for Wait {
    const NAME: &'static str = "wait";
    const DESCRIPTION: &'static str = "Wait for tasks to finish, fail or ask you something, and get the news since your last \
        call. Returns within 50 s; a timeout cancels nothing, so repeat until `all_finished`.";
    const EFFECT: Effect = Effect::Reads;
    type Output = News;

    async fn call(self, session: &Session) -> Result<News> {
        let deadline = Instant::now()
            + Duration::from_secs(self.timeout_s.unwrap_or(LONGEST_WAIT_S).min(LONGEST_WAIT_S).into());
        let client = &session.client;
        let cursor = self.cursor.unwrap_or(session.cursor.load(Ordering::Relaxed));
        let mut changes = client.follow().await?;
        let mut overview = client.call_again(GetOverview::RECENT).await?;
        let selection = Selection::of(session, &overview, self.ids).await?;
        loop {
            let tasks = selection.tasks(&overview);
            let mut events =
                client.call_again(GetEvents { cursor: Some(cursor), notable_only: true }).await?;
            let ids: HashSet<_> = tasks.iter().map(|task| &task.id).collect();
            events.retain(|event| event.seq <= overview.cursor && ids.contains(&event.task));
            let ends_wait = |event: &Event| {
                self.until == Until::Any || !matches!(event.state, State::Review | State::Done)
            };
            let is_ready = events.iter().any(ends_wait) || !refs::are_at_work(&tasks, &overview);
            if !is_ready && let Ok(changed) = timeout_at(deadline, changes.next()).await {
                changed?;
                overview = client.call_again(GetOverview::RECENT).await?;
                continue;
            }
            let news = news(&overview, &tasks, &events, !is_ready, cursor);
            // News of the tasks that were left out must still be there for the next call.
            if selection.0.is_empty() {
                session.cursor.store(news.cursor, Ordering::Relaxed);
            }
            return Ok(news);
        }
    }
}

fn news(overview: &Overview, tasks: &[&Task], events: &[Event], timed_out: bool, mut cursor: i64) -> News {
    let by_id: HashMap<_, _> = tasks.iter().map(|task| (&task.id, *task)).collect();
    let in_news: Vec<_> = events.iter().filter_map(|event| by_id.get(&event.task).copied()).collect();
    let is_notable = |batch: &BatchRef| batch.winner.is_some() || batch.pipeline.is_some();
    let batches: Vec<_> = refs::batches(&in_news, overview).filter(is_notable).take(3).collect();
    let mut changed = Vec::<Ref>::new();
    let mut omitted = 0;
    let mut more = false;
    let mut size = serde_json::to_string(&batches).map_or(0, |json| json.len());
    for (event, task) in events.iter().zip(in_news) {
        if tasks.len() > MOST_TOLD && task.state.has_passed() && task.inputs.len() <= MOST_TOLD / 10 {
            omitted += 1;
        } else if !changed.iter().any(|told| told.id == task.id) {
            let told = Ref::of(task, overview);
            size += told.size();
            more = size > BUDGET && !changed.is_empty();
            if more {
                break;
            }
            changed.push(told);
        }
        cursor = event.seq;
    }
    let omitted = (omitted > 0).then_some(omitted);
    let all_finished = !refs::are_at_work(tasks, overview);
    News { changed, omitted, batches, counts: refs::counts(tasks), all_finished, more, timed_out, cursor }
}
