use coppice_api::Result;
use coppice_api::calls::{self, AwaitAnswer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, LONGEST_WAIT_S, Session, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    question: String,
    /// Up to 9 answers to choose from.
    #[serde(default)]
    options: Vec<String>,
    /// Default: human.
    #[serde(default)]
    to: Whom,
    /// How long to wait here for the answer. At most 50, which is the default.
    timeout_s: Option<u32>,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Whom {
    #[default]
    Human,
    Parent,
}

#[derive(Serialize, JsonSchema)]
pub struct Answered {
    answer: Option<String>,
    next_step: &'static str,
}

impl Tool for Ask {
    const NAME: &'static str = "ask";
    const DESCRIPTION: &'static str =
        "Ask the human, or your parent coordinator, for a decision that you cannot make yourself.";
    const EFFECT: Effect = Effect::Acts;
    type Output = Answered;

    async fn call(self, session: &Session) -> Result<Answered> {
        let Self { question, options, to, timeout_s } = self;
        let item = session
            .client
            .call_again(calls::Ask { question, options, parent: to == Whom::Parent })
            .await?
            .item;
        let timeout_s = timeout_s.unwrap_or(LONGEST_WAIT_S).min(LONGEST_WAIT_S);
        let answer = session.client.call_again(AwaitAnswer { item, timeout_s }).await?.answer;
        let next_step = match answer {
            Some(_) => "Carry on.",
            None => {
                "No answer yet. End your turn without reporting; the answer will come as your next message."
            }
        };
        Ok(Answered { answer, next_step })
    }
}
