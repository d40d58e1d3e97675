//! Finds an open inbox item, and says why one cannot be answered.

use coppice_core::{Error, ErrorCode, InboxKind, Result};

use super::caller::Context;
use crate::store::{InboxRow, TaskRow};

pub fn gone(item: i64) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("Inbox item {item} is not open"),
        "It may have been dealt with; `coppice inbox` shows what is.",
    )
}

pub async fn open_item(cx: &Context, id: i64) -> Result<(InboxRow, TaskRow)> {
    let mut db = cx.store.read().await?;
    let item = db.item(id).await?.filter(|item| item.closed_at.is_none()).ok_or_else(|| gone(id))?;
    let task = db.task(&item.task).await?;
    Ok((item, task))
}

pub fn not_an_option(item: &InboxRow) -> Error {
    let hint = match item.kind {
        InboxKind::Permission if !item.options.is_empty() => {
            format!(
                "Choose one of: {}. To say why not, write \"No, \" and your reason.",
                item.options.join("; ")
            )
        }
        _ if !item.options.is_empty() => format!("Choose one of: {}.", item.options.join("; ")),
        InboxKind::Notice | InboxKind::Unapproved | InboxKind::Stuck | InboxKind::Stalled => {
            "It needs no answer; dismiss it.".into()
        }
        InboxKind::Held => "It needs no answer, and clears by itself.".into(),
        _ => "Answer it in the task's terminal.".into(),
    };
    Error::invalid(format!("That is not an answer that item {} takes", item.id), hint)
}
