use coppice_api::{Result, Upload, calls};
use coppice_core::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Session, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    /// What you did, and what the reviewer should know.
    summary: Option<String>,
    /// True if you could not do it, or what you were asked to test does not pass.
    failed: Option<bool>,
    /// Images or videos, saved outside the worktree.
    attach: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reported {
    state: State,
    next_step: &'static str,
}

impl Tool for Report {
    const NAME: &'static str = "report";
    const DESCRIPTION: &'static str =
        "Say that your task is finished. Your work, committed or not, is frozen for the human's review.";
    const EFFECT: Effect = Effect::Sets;
    type Output = Reported;

    async fn call(self, session: &Session) -> Result<Reported> {
        let attachments = Upload::read_all(&self.attach.unwrap_or_default())?;
        let task = session
            .client
            .call_again(calls::Report {
                summary: self.summary,
                failed: self.failed,
                cost_usd: None,
                attachments,
            })
            .await?;
        Ok(Reported {
            state: task.state,
            next_step: "End your turn. If more is needed, you will get a message.",
        })
    }
}
