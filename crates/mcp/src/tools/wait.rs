use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use coppice_api::calls::{GetEvents, GetOverview};
use coppice_api::{Event, Overview, Result, Task};
use coppice_core::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::{Effect, LONGEST_WAIT_S, Selection, Session, Strings, Tool};
use crate::refs::{self, Ref};

/// With the rest of the reply, under 4 kB.
const BUDGET: usize = 3400;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// Tasks or batches. Default: all of yours.
    #[serde(default)]
    ids: Strings,
    /// `any` (default): until one finishes. `all`: until every one has. Both return early for a question or a failure.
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
    changed: Vec<Ref>,
    counts: BTreeMap<String, u32>,
    /// None of them is queued, running or checking.
    all_finished: bool,
    /// There is more news than fits; call again.
    more: bool,
    timed_out: bool,
    cursor: i64,
}

impl Tool for Wait {
    const NAME: &'static str = "wait";
    const DESCRIPTION: &'static str = "Wait for tasks to finish, fail or ask you something, and get the news since your last \
        call. Returns within 50 s; a timeout cancels nothing, so call it again until `all_finished`.";
    const EFFECT: Effect = Effect::Reads;
    type Output = News;

    async fn call(self, session: &Session) -> Result<News> {
        let deadline = Instant::now()
            + Duration::from_secs(self.timeout_s.unwrap_or(LONGEST_WAIT_S).min(LONGEST_WAIT_S).into());
        let (client, cursor) =
            (&session.client, self.cursor.unwrap_or(session.cursor.load(Ordering::Relaxed)));
        let mut changes = client.follow().await?;
        let mut overview = client.call_again(GetOverview {}).await?;
        let selection = Selection::of(session, &overview, self.ids).await?;
        loop {
            let tasks = selection.tasks(&overview);
            let mut events =
                client.call_again(GetEvents { cursor: Some(cursor), notable_only: true }).await?;
            events.retain(|event| {
                event.seq <= overview.cursor && tasks.iter().any(|task| task.id == event.task)
            });
            let ends_wait = |event: &Event| {
                self.until == Until::Any || !matches!(event.state, State::Review | State::Done)
            };
            let is_ready = events.iter().any(ends_wait) || all_finished(&tasks);
            if !is_ready && let Ok(changed) = timeout_at(deadline, changes.next()).await {
                changed?;
                overview = client.call_again(GetOverview {}).await?;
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

fn all_finished(tasks: &[&Task]) -> bool {
    !tasks.iter().any(|task| matches!(task.state, State::Queued | State::Running | State::Checking))
}

fn news(overview: &Overview, tasks: &[&Task], events: &[Event], timed_out: bool, mut cursor: i64) -> News {
    let (mut changed, mut size, mut more) = (Vec::<Ref>::new(), 0, false);
    for event in events {
        let task = tasks
            .iter()
            .find(|task| task.id == event.task)
            .filter(|task| !changed.iter().any(|told| told.id == task.id));
        let told = task.map(|task| Ref::of(task, overview));
        size += told.as_ref().map_or(0, Ref::size);
        more = size > BUDGET && !changed.is_empty();
        if more {
            break;
        }
        changed.extend(told);
        cursor = event.seq;
    }
    News { changed, counts: refs::counts(tasks), all_finished: all_finished(tasks), more, timed_out, cursor }
}
