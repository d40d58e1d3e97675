//! Has a second agent read a submission. Its findings become suggested comments, or go back to the author once.

use coppice_api::{Comment, Side};
use coppice_core::opinion::{Finding, Opinion};
use coppice_core::task::{Cause, Event};
use coppice_core::{Grade, Result};
use sqlx::types::Json;

use super::submit::takes_advice;
use crate::compose::judging;
use crate::engine::Engine;
use crate::store::{ReviewNotesRow, SubmissionRow, TaskRow, Tx};

/// Whatever the agent says or fails to say, the task is not failed for it.
pub(super) async fn hear(
    engine: &Engine,
    tx: &mut Tx,
    task: &mut TaskRow,
    mut submission: SubmissionRow,
) -> Result<Event> {
    let Some(agent) = task.settings.second_opinion.clone() else { return Ok(Event::Verified) };
    let Some(reply) = judging::request_opinion(tx, task, &agent).await? else {
        return Ok(Event::AwaitOpinion);
    };
    let opinion = match reply.grade {
        Grade::Unknown => Opinion::missing(&agent, &reply.feedback),
        _ => Opinion::read(&agent, &reply.feedback),
    };
    submission.opinion = Some(Json(opinion.clone()));
    submission.put(tx).await?;

    let may_send =
        task.settings.second_opinion_sends_back == Some(true) && !task.composition.was_sent_findings;
    if may_send && takes_advice(task) && !opinion.findings.is_empty() {
        task.composition.was_sent_findings = true;
        return Ok(Event::Advised(Cause::Findings { agent, findings: opinion.findings_as_text() }));
    }
    let repo = tx.project(&task.project).await?.repo();
    let suggest = move || {
        let comment = |finding: Finding| {
            let file = repo.file(&submission.head, &finding.path).ok().flatten().unwrap_or_default();
            let quote = finding.line.checked_sub(1).and_then(|index| {
                Some(String::from_utf8_lossy(&file).lines().nth(index as usize)?.to_owned())
            });
            // A line that the file does not have would hide the finding.
            let line = if quote.is_some() { finding.line } else { 0 };
            Comment {
                id: 0,
                path: finding.path,
                side: Side::New,
                line,
                quote: quote.unwrap_or_default(),
                text: finding.text,
                suggested_by: Some(agent.clone()),
            }
        };
        Ok(opinion.findings.into_iter().map(comment).collect::<Vec<_>>())
    };
    let suggested = engine.git(suggest).await?;
    let mut notes =
        ReviewNotesRow { task: task.id.clone(), ..tx.review_notes(&task.id).await?.unwrap_or_default() };
    let last = notes.comments.iter().map(|comment| comment.id).max().unwrap_or(0);
    notes.comments.retain(|comment| comment.suggested_by.is_none());
    notes
        .comments
        .extend(suggested.into_iter().zip(last + 1..).map(|(comment, id)| Comment { id, ..comment }));
    notes.put(tx).await?;
    Ok(Event::Verified)
}
