//! Messages to agents.

use coppice_api::Message;
use coppice_api::calls::{AwaitReply, Conversation, Deliver, SendMessage, Withdraw};
use coppice_core::Result;

use crate::tasks::caller::Context;
use crate::tasks::messages;

pub async fn send(cx: &Context, request: SendMessage) -> Result<Message> {
    messages::send(cx, &request.task, &request.text, !request.is_no_answer).await
}

pub async fn deliver(cx: &Context, request: Deliver) -> Result<Message> {
    messages::deliver(cx, request.message).await
}

pub async fn withdraw(cx: &Context, request: Withdraw) -> Result<Message> {
    messages::withdraw(cx, request.message).await
}

pub async fn await_reply(cx: &Context, request: AwaitReply) -> Result<Conversation> {
    messages::await_reply(cx, request.message, request.timeout_s).await
}
