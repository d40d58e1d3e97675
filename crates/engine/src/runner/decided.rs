//! What the human has decided that a task must know: for the whole project, and for the tasks that it builds on.

use std::collections::{HashSet, VecDeque};

use coppice_core::{Result, questions, text};

use crate::store::{Db, TaskRow};

/// Of the tasks before it, only this many of the nearest are looked at.
const MOST_EARLIER: usize = 50;

/// Paragraphs to follow its prompt.
pub async fn for_prompt(db: &mut Db, task: &TaskRow) -> Result<String> {
    let mut words = String::new();
    let decisions = db.decisions(&task.project).await?;
    if !decisions.is_empty() {
        words +=
            "\n\nThe user has decided these for the whole project. Keep to them, and do not ask again:\n";
        words.extend(
            decisions
                .iter()
                .map(|row| questions::exchange(row.question.as_deref().unwrap_or_default(), &row.text)),
        );
    }
    let mut seen = HashSet::new();
    let mut next = VecDeque::from(task.after.0.clone());
    while let Some(id) = next.pop_front().filter(|_| seen.len() < MOST_EARLIER) {
        if !seen.insert(id.clone()) {
            continue;
        }
        let earlier = db.task(&id).await?;
        let answers = db.answers_to(&id).await?;
        if !answers.is_empty() {
            words += &format!(
                "\n\nThis task builds on “{}”, where these were decided:\n{answers}",
                text::one_line(&earlier.title, 200)
            );
        }
        next.extend(earlier.after.0);
    }
    Ok(words)
}
