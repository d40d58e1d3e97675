use coppice_api::{Error, Result, Stopped, calls};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Session, Strings, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    #[serde(alias = "id")]
    ids: Strings,
}

#[derive(Serialize, JsonSchema)]
pub struct Confirmed {
    stopped: Vec<Stopped>,
}

impl Tool for Stop {
    const NAME: &'static str = "stop";
    const DESCRIPTION: &'static str = "End tasks' agents and every process they started. Their \
        work is kept, and `send` resumes them. A quiet task is not stuck: `read` its screen first.";
    const EFFECT: Effect = Effect::Sets;
    const MOVES_AGENTS: bool = true;
    type Output = Confirmed;

    async fn call(self, session: &Session) -> Result<Confirmed> {
        if self.ids.0.is_empty() {
            return Err(Error::invalid("No task was named", "Give the ids of the tasks to stop."));
        }
        Ok(Confirmed { stopped: session.client.call_again(calls::Stop { tasks: self.ids.0 }).await? })
    }
}
