//! The reviewer's line comments: as a message to the agent, and in their places in a later diff.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use coppice_api::{Comment, SentComment, Side};
use coppice_core::{anchor, text};
use coppice_git::{ChangeKind, Repo};

use crate::store::{ReviewNotesRow, SentNote, SubmissionRow};

pub fn as_message(comments: &[Comment]) -> String {
    let one = |Comment { path, side, line, quote, text, .. }: &Comment| {
        let quote = Some(text::one_line(quote, 200))
            .filter(|quote| !quote.is_empty())
            .map(|quote| format!("> {quote}\n"));
        let line = if *line > 0 { format!(":{line}") } else { String::new() };
        format!(
            "\n\n{path}{line}{}\n{}{}",
            if *side == Side::Old { " (before your change)" } else { "" },
            quote.unwrap_or_default(),
            text.trim()
        )
    };
    comments.iter().filter(|comment| comment.suggested_by.is_none()).map(one).collect()
}

/// Takes the unsent comments out of `notes`, as a message. The human's own are kept for the second look.
pub fn send(notes: &mut ReviewNotesRow, submission: Option<&SubmissionRow>) -> String {
    let comments = std::mem::take(&mut notes.comments.0);
    let message = as_message(&comments);
    let Some(submission) = submission else { return message };
    for comment in comments.into_iter().filter(|comment| comment.suggested_by.is_none()) {
        let commit = if comment.side == Side::Old { &submission.base } else { &submission.head };
        let id = notes.sent.len() as i64 + 1;
        notes.sent.push(SentNote {
            comment: Comment { id, ..comment },
            submission: submission.number,
            commit: commit.clone(),
            is_resolved: false,
        });
    }
    message
}

/// One file, as a comment saw it and as it is shown now.
struct Versions {
    path: String,
    old: String,
    new: String,
    hunks: String,
}

/// `None` if the file has gone.
fn versions(repo: &Repo, path: &str, then: &str, now: &str) -> coppice_git::Result<Option<Versions>> {
    let read = |commit: &str, path: &str| {
        let bytes = repo.file(commit, path)?;
        coppice_git::Result::Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    };
    let old = read(then, path)?.unwrap_or_default();
    let mut path = path.to_owned();
    let mut new = read(now, &path)?;
    if new.is_none() {
        let mut changes = repo.changes(then, now)?.into_iter();
        let renamed =
            changes.find(|change| matches!(&change.kind, ChangeKind::Renamed(from) if *from == path));
        if let Some(change) = renamed {
            path = change.path;
            new = read(now, &path)?;
        }
    }
    let Some(new) = new else { return Ok(None) };
    Ok(Some(Versions { hunks: coppice_git::text_diff(&old, &new)?, path, old, new }))
}

/// The unresolved comments, placed in the diff from `base` to `head`.
pub fn place(
    repo: &Repo,
    sent: &[SentNote],
    base: &str,
    head: &str,
) -> coppice_git::Result<Vec<SentComment>> {
    let mut known = HashMap::new();
    let mut placed = Vec::new();
    for SentNote { comment, submission, commit, .. } in sent.iter().filter(|note| !note.is_resolved) {
        let now = if comment.side == Side::Old { base } else { head };
        let file = match known.entry((&comment.path, commit, now)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(versions(repo, &comment.path, commit, now)?),
        };
        let anchor = file
            .as_ref()
            .map(|file| anchor::follow(&file.old, &file.new, &file.hunks, comment.line, &comment.quote));
        placed.push(SentComment {
            id: comment.id,
            path: file.as_ref().map_or(&comment.path, |file| &file.path).clone(),
            side: comment.side,
            line: anchor.map(|anchor| anchor.line),
            quote: comment.quote.clone(),
            text: comment.text.clone(),
            submission: *submission,
            line_changed: anchor.is_none_or(|anchor| anchor.has_changed),
        });
    }
    Ok(placed)
}
