use coppice_api::Result;
use coppice_api::calls::EditTask;
use coppice_core::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Session, Strings, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    id: String,
    prompt: Option<String>,
    agent: Option<String>,
    model: Option<String>,
    /// [] starts it anyway.
    after: Option<Strings>,
}

#[derive(Serialize, JsonSchema)]
pub struct Edited {
    state: State,
}

impl Tool for Edit {
    const NAME: &'static str = "edit";
    const DESCRIPTION: &'static str = "Change an unfinished task. A new agent takes over its worktree.";
    const EFFECT: Effect = Effect::Acts;
    const MOVES_AGENTS: bool = true;
    type Output = Edited;

    async fn call(self, session: &Session) -> Result<Edited> {
        let Self { id: task, prompt, agent, model, after } = self;
        let request = EditTask { task, prompt, agent, model, after: after.map(|names| names.0), check: None };
        Ok(Edited { state: session.client.call(request).await?.state })
    }
}
