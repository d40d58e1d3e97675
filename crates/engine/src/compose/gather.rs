//! Merges the work of a batch's tasks into one worktree, so that it needs one review.
//!
//! Nothing is dropped. A task that conflicts with those before it goes to review by itself, and so
//! does one that failed, if it is later resumed and passes.

use coppice_core::task::{Cause, Event};
use coppice_core::{Purpose, Result, State, text};
use sqlx::types::Json;

use crate::engine::Engine;
use crate::store::{Fork, ProjectRow, TaskRow};

const MOST_NAMED: usize = 30;

/// Records the merged files as what `task` starts from, and sums up what went into them.
pub async fn merge(engine: &Engine, project: &ProjectRow, task: &TaskRow) -> Result<TaskRow> {
    let mut pieces = Vec::new();
    for id in task.composition.input_tasks() {
        pieces.push(engine.store.task(&id).await?);
    }
    let commit = |piece: &TaskRow| {
        let counts = piece.composition.purpose == Purpose::Piece
            && piece.has_passed()
            && !piece.phase().is_discarded();
        piece.result().filter(|_| counts && piece.submission.is_some()).map(|result| result.commit.clone())
    };
    let commits = pieces.iter().map(commit).collect::<Vec<_>>();
    let repo = project.repo();
    let row = task.clone();
    let combine = move || {
        let head = repo.tip(&row.workspace.target)?.or(row.composition.start.clone()).unwrap_or_default();
        let mut files = head.clone();
        let mut conflicts = Vec::new();
        for commit in commits {
            let combined = commit.map(|commit| repo.combine(&files, &commit)).transpose()?;
            conflicts.push(combined.and_then(|combined| combined.map(|merged| files = merged).err()));
        }
        repo.pin(&format!("refs/coppice/{}/fork", row.id), &files)?;
        Ok((Fork { head, files, usage: Default::default(), session: None, transcript: None }, conflicts))
    };
    let (fork, conflicts) = engine.git(combine).await?;

    let mut tx = engine.store.write().await?;
    let mut merged = Vec::new();
    let mut left_out = Vec::new();
    for (seen, conflict) in pieces.iter().zip(conflicts) {
        let mut piece = tx.task(&seen.id).await?;
        let is_as_merged =
            piece.life.finishes == seen.life.finishes && piece.has_passed() && seen.has_passed();
        match &conflict {
            None if pieces
                .iter()
                .any(|heir| heir.composition.from.as_ref() == Some(&seen.id) && !heir.has_passed())
                && seen.composition.purpose == Purpose::Link =>
            {
                left_out.push(format!("- {}: its work is with the task that continues it", piece.name));
            }
            None if is_as_merged => {
                piece.composition.is_taken = true;
                tx.save(&mut piece).await?;
                merged.extend(commit(seen).map(|_| format!("- {}", piece.title)));
                continue;
            }
            None => left_out.push(format!("- {}: its state is {}", piece.name, seen.state())),
            Some(paths) => {
                left_out.push(format!(
                    "- {}: it conflicts in {}, and has its own review",
                    piece.name,
                    paths.join(", ")
                ));
            }
        }
        if piece.composition.purpose == Purpose::Piece {
            piece.composition.purpose = Purpose::Work;
            if piece.state() == State::Done {
                tx.advance(&mut piece, Event::Resubmit(Cause::LeftOutOfGathering)).await?;
            }
            tx.save(&mut piece).await?;
        }
    }
    let mut task = tx.task(&task.id).await?;
    let mut summary = format!("The changes of {}:\n{}", text::count(merged.len(), "task"), list(&merged));
    if !left_out.is_empty() {
        summary =
            format!("Left out {}:\n{}\n\n{summary}", text::count(left_out.len(), "task"), list(&left_out));
    }
    task.workspace.fork = Json(Some(fork));
    task.summary = Some(summary);
    tx.save(&mut task).await?;
    tx.commit().await.map(|()| task)
}

fn list(lines: &[String]) -> String {
    let rest = lines.len().checked_sub(MOST_NAMED + 1).map(|more| format!("- and {} more", more + 1));
    lines.iter().take(MOST_NAMED).cloned().chain(rest).collect::<Vec<_>>().join("\n")
}
