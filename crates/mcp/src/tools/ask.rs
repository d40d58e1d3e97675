use coppice_api::Result;
use coppice_api::calls::{self, AwaitAnswer};
use coppice_core::questions::{self, Choice, Question};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{Effect, LONGEST_WAIT_S, Session, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// All that you need to know, each with up to 9 options.
    #[serde(default)]
    questions: Vec<Question>,
    /// Or just one.
    question: Option<String>,
    #[serde(default, deserialize_with = "questions::choices")]
    #[schemars(with = "Vec<String>")]
    options: Vec<Choice>,
    /// Default: human.
    #[serde(default)]
    to: Whom,
    /// At most 50, which is the default.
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
    /// To the first question.
    answer: Option<String>,
    /// To each, where there were several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    answers: Vec<Option<String>>,
    next_step: &'static str,
}

impl Tool for Ask {
    const NAME: &'static str = "ask";
    const DESCRIPTION: &'static str =
        "Ask the human, or your coordinator, for decisions that you cannot make.";
    const EFFECT: Effect = Effect::Acts;
    type Output = Answered;

    async fn call(self, session: &Session) -> Result<Answered> {
        let Self { questions, question, options, to, timeout_s } = self;
        let began = Instant::now();
        let asked = session
            .client
            .call_again(calls::Ask { question, options, questions, parent: to == Whom::Parent })
            .await?;
        let mut answers = Vec::new();
        for question in asked.questions {
            let timeout_s = timeout_s
                .unwrap_or(LONGEST_WAIT_S)
                .min(LONGEST_WAIT_S)
                .saturating_sub(began.elapsed().as_secs() as u32);
            answers.push(match question.answer {
                None if !asked.is_interview => {
                    session.client.call_again(AwaitAnswer { item: question.item, timeout_s }).await?.answer
                }
                known => known,
            });
        }
        let next_step = if asked.is_interview {
            "Filed. End your turn; you will be started again with the answers."
        } else if answers.contains(&None) {
            "No answer yet. End your turn without reporting; the answer will come as your next message."
        } else {
            "Carry on."
        };
        let answer = answers.first().cloned().flatten();
        Ok(Answered { answer, answers: if answers.len() > 1 { answers } else { Vec::new() }, next_step })
    }
}
