use coppice_api::calls::{self, Adopt, TaskSpec};
use coppice_api::{Result, Skipped, Task};
use coppice_core::{BatchId, TaskId, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Session, Strings, Tool};

const MOST_LISTED: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    /// Folders or files of Markdown plans, relative to the repository. One task for each plan; any already imported is skipped.
    #[serde(default)]
    plans: Strings,
    #[serde(default)]
    tasks: Vec<TaskSpec>,
    /// One task for each item.
    #[serde(default)]
    items: Vec<String>,
    /// The prompt, with {item} for items, or {plan}, {path} and {title} for plans.
    template: Option<String>,
    /// The most tasks that run at once. Default 5.
    max_parallel: Option<u32>,
    /// Default: your own.
    agent: Option<String>,
    model: Option<String>,
    /// Stop each agent after this many seconds.
    timeout_s: Option<u32>,
    /// Calling again with the same key returns the same batch.
    key: Option<String>,
    /// Instead of starting tasks, take over this batch, which has no coordinator.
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
    skipped: Vec<Skipped>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    id: TaskId,
    title: String,
}

impl Tool for Spawn {
    const NAME: &'static str = "spawn";
    const DESCRIPTION: &'static str = "Start a batch of agents, each in its own git worktree. Give one of `plans`, `tasks`, or \
        `items` with a `template`. Pass ALL the work in one call: Coppice keeps to `max_parallel` and queues the rest. \
        Returns at once.";
    const EFFECT: Effect = Effect::Acts;
    type Output = Started;

    async fn call(self, session: &Session) -> Result<Started> {
        let Self { plans, tasks, items, template, max_parallel, agent, model, timeout_s, key, adopt } = self;
        if let Some(batch) = adopt {
            return Ok(started(
                &session.client.call_again(Adopt { batch, coordinator: None }).await?,
                None,
                Vec::new(),
            ));
        }
        // With a key, a call whose reply was lost to an engine restart is safe to repeat.
        let key = key.or_else(|| Some(uuid::Uuid::new_v4().to_string()));
        let request = calls::Spawn {
            plans: plans.0,
            tasks,
            items,
            template,
            max_parallel,
            agent,
            model,
            timeout_s,
            key,
            ..Default::default()
        };
        let spawned = session.client.call_again(request).await?;
        Ok(started(&spawned.tasks, spawned.batch.and_then(|batch| batch.slots.limit), spawned.skipped))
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
    }
}
