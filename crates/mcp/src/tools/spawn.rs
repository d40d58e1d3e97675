use coppice_api::calls::{self, Adopt};
use coppice_api::{Result, Skipped, Task};
use coppice_core::{BatchId, TaskId, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Session, Tool};

const MOST_LISTED: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    #[serde(flatten)]
    batch: calls::Spawn,
    /// Instead, take over this batch, which has no coordinator.
    adopt: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Started {
    batch: Option<BatchId>,
    max_parallel: Option<u32>,
    count: usize,
    /// The first 50, in order.
    tasks: Vec<Named>,
    skipped_count: usize,
    #[schemars(with = "Vec<crate::refs::Opaque>")]
    skipped: Vec<Skipped>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    id: TaskId,
    title: String,
}

impl Tool for Spawn {
    const NAME: &'static str = "spawn";
    const DESCRIPTION: &'static str = "Start a batch of agents, each in its own worktree. Give one of `plans`, `tasks`, or \
        a `template` over `items` or `files`. Pass ALL the work in one call: Coppice keeps to `max_parallel` and queues the rest. \
        Returns at once.";
    const EFFECT: Effect = Effect::Acts;
    const MOVES_AGENTS: bool = true;
    type Output = Started;

    async fn call(self, session: &Session) -> Result<Started> {
        let Self { batch: mut request, adopt } = self;
        if let Some(batch) = adopt {
            return Ok(started(
                &session.client.call_again(Adopt { batch, coordinator: None }).await?,
                None,
                Vec::new(),
            ));
        }
        request.key = super::repeatable(request.key);
        let spawned = session.client.call_again(request).await?;
        let warnings = spawned.warnings.into_iter().rev().take(5).collect();
        Ok(Started {
            warnings,
            ..started(&spawned.tasks, spawned.batch.and_then(|batch| batch.slots.limit), spawned.skipped)
        })
    }
}

fn started(tasks: &[Task], max_parallel: Option<u32>, skipped: Vec<Skipped>) -> Started {
    let named = |task: &Task| Named { id: task.id.clone(), title: text::one_line(&task.title, 40) };
    Started {
        batch: tasks.first().and_then(|task| task.batch.clone()),
        max_parallel,
        count: tasks.len(),
        tasks: tasks.iter().take(MOST_LISTED).map(named).collect(),
        skipped_count: skipped.len(),
        skipped: skipped.into_iter().take(10).collect(),
        warnings: Vec::new(),
    }
}
