//! The reviewer's viewed marks and line comments. They are stored, so closing the window loses none.

use coppice_api::Comment;
use coppice_api::calls::{MarkViewed, ResolveComment, SaveComment};
use coppice_core::{Error, ErrorCode, Result, limits};

use crate::store::ReviewNotesRow;
use crate::tasks::caller::Context;
use crate::tasks::comments;

async fn edit(cx: &Context, task: &str, change: impl FnOnce(&mut ReviewNotesRow)) -> Result<ReviewNotesRow> {
    let task = cx.find(task).await?;
    let mut tx = cx.store.write().await?;
    let mut notes =
        ReviewNotesRow { task: task.id.clone(), ..tx.review_notes(&task.id).await?.unwrap_or_default() };
    change(&mut notes);
    limits::check_prompt("The review", comments::as_message(&notes.comments).len())?;
    notes.put(&mut tx).await?;
    tx.commit().await?;
    Ok(notes)
}

pub async fn mark_viewed(cx: &Context, MarkViewed { task, path, version, viewed }: MarkViewed) -> Result<()> {
    edit(cx, &task, |notes| {
        if viewed {
            notes.viewed.insert(path, version);
        } else {
            notes.viewed.remove(&path);
        }
    })
    .await
    .map(drop)
}

pub async fn save_comment(
    cx: &Context,
    SaveComment { task, id, path, side, line, quote, text }: SaveComment,
) -> Result<Vec<Comment>> {
    let save = |notes: &mut ReviewNotesRow| {
        let id = id.unwrap_or_else(|| notes.comments.iter().map(|comment| comment.id).max().unwrap_or(0) + 1);
        notes.comments.retain(|comment| comment.id != id);
        notes.comments.extend((!text.trim().is_empty()).then_some(Comment {
            id,
            path,
            side,
            line,
            quote,
            text,
            suggested_by: None,
        }));
        notes.comments.sort_by(|left, right| {
            (&left.path, left.line, left.id).cmp(&(&right.path, right.line, right.id))
        });
    };
    Ok(edit(cx, &task, save).await?.comments.0)
}

pub async fn resolve_comment(
    cx: &Context,
    ResolveComment { task, id, resolved }: ResolveComment,
) -> Result<()> {
    let mark = |notes: &mut ReviewNotesRow| {
        for note in notes.sent.iter_mut().filter(|note| note.comment.id == id) {
            note.is_resolved = resolved;
        }
    };
    if edit(cx, &task, mark).await?.sent.iter().any(|note| note.comment.id == id) {
        return Ok(());
    }
    let hint = "`coppice diff --json` lists those that were sent.";
    Err(Error::new(ErrorCode::NotFound, format!("The task has no sent comment {id}"), hint))
}
