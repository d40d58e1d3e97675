use coppice_api::{Result, calls};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Session, Strings, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetLimits {
    /// Default: all of your tasks.
    batch: Option<String>,
    max_parallel: Option<u32>,
    /// While paused, nothing new starts.
    paused: Option<bool>,
    /// Tasks to start first.
    #[serde(default)]
    first: Strings,
}

#[derive(Serialize, JsonSchema)]
pub struct Set {}

impl Tool for SetLimits {
    const NAME: &'static str = "set_limits";
    const DESCRIPTION: &'static str =
        "Set how many tasks run at once, up to the human's ceiling; pause or reorder the queue.";
    const EFFECT: Effect = Effect::Sets;
    const MOVES_AGENTS: bool = true;
    type Output = Set;

    async fn call(self, session: &Session) -> Result<Set> {
        let Self { batch, max_parallel, paused, first } = self;
        session
            .client
            .call_again(calls::SetLimits {
                of: batch,
                max_parallel,
                paused,
                first: first.0,
                ..Default::default()
            })
            .await
            .map(|()| Set {})
    }
}
