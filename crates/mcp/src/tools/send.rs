use coppice_api::calls::{AwaitReply, Converse, SendMessage, TaskSpec};
use coppice_api::{Error, Result};
use coppice_core::{Receipt, TaskId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{Effect, LONGEST_WAIT_S, Session, Tool};

const LONGEST_REPLY: usize = 12_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendTo {
    /// A task. If it has asked you a question, this is the answer.
    id: Option<String>,
    /// Instead of `id`: a lasting conversation, started on first use.
    name: Option<String>,
    text: String,
    /// Wait up to 50 s for the reply. After that, `wait` and `read`.
    #[serde(default)]
    wait: bool,
    /// For a new conversation.
    agent: Option<String>,
    model: Option<String>,
    /// A conversation to copy, files and all.
    fork: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Sent {
    id: TaskId,
    receipt: Receipt,
    reason: Option<String>,
    reply: Option<String>,
}

impl Tool for SendTo {
    const NAME: &'static str = "send";
    const DESCRIPTION: &'static str = "Send a follow-up or an answer. The receipt is `delivered`, `queued` (with the reason; it \
        goes by itself, so do not send it again) or `unconfirmed`. A finished task goes back to work. Only the human can answer a permission dialog.";
    const EFFECT: Effect = Effect::Acts;
    const MOVES_AGENTS: bool = true;
    type Output = Sent;

    async fn call(self, session: &Session) -> Result<Sent> {
        let Self { id, name, text, wait, agent, model, fork } = self;
        let client = &session.client;
        let began = Instant::now();
        let mut message = match (id, name) {
            (Some(task), None) if (&agent, &model, &fork) == (&None, &None, &None) => {
                client.call(SendMessage { task, text, is_no_answer: false }).await?
            }
            (None, Some(name)) => {
                client
                    .call(Converse {
                        name,
                        spec: TaskSpec { prompt: text, agent, model, fork, ..Default::default() },
                    })
                    .await?
                    .message
            }
            _ => {
                return Err(Error::invalid(
                    "It is not clear who this is for",
                    "Give `id` or `name`; `agent`, `model` and `fork` go only with `name`.",
                ));
            }
        };
        let mut reply = None;
        if wait {
            let timeout_s = LONGEST_WAIT_S.saturating_sub(began.elapsed().as_secs() as u32);
            let conversation = client.call_again(AwaitReply { message: message.id, timeout_s }).await?;
            message = conversation.message;
            reply = conversation.reply;
            message.reason = message.reason.or(conversation.task.reason.filter(|_| reply.is_none()));
        }
        if let Some(long) = reply.as_mut().filter(|reply| reply.len() > LONGEST_REPLY) {
            long.replace_range(
                long.floor_char_boundary(LONGEST_REPLY)..,
                "\n(Cut short; `read` has the rest.)",
            );
        }
        Ok(Sent { id: message.task, receipt: message.receipt, reason: message.reason, reply })
    }
}
