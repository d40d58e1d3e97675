//! A task's commit messages.

use coppice_core::Result;
use coppice_core::commit_message::Work;

use crate::engine::Engine;
use crate::store::TaskRow;

/// What a task has said about its work, which messages are made from.
#[derive(Clone)]
pub struct Account {
    id: String,
    title: String,
    closes: Option<String>,
    first_message: Option<String>,
    reports: Vec<String>,
}

impl Account {
    pub async fn by(engine: &Engine, task: &TaskRow) -> Result<Self> {
        let submissions = engine.store.read().await?.submissions(&task.id).await?;
        let first_message = submissions.first().and_then(|first| first.message.clone());
        // The first tells of the whole task. A later one that failed its check tells of a fix that was none.
        let passed = submissions.into_iter().filter(|earlier| {
            earlier.number == 1 || earlier.checked.0.as_ref().is_none_or(|check| check.passed)
        });
        let reports = passed.filter_map(|earlier| earlier.summary).chain(task.summary.clone()).collect();
        Ok(Self {
            id: task.id.0.clone(),
            title: task.title.clone(),
            closes: task.issue().map(str::to_owned),
            first_message,
            reports,
        })
    }

    pub fn work(&self) -> Work<'_> {
        Work {
            id: &self.id,
            title: &self.title,
            closes: self.closes.as_deref(),
            first_message: self.first_message.as_deref(),
            reports: &self.reports,
            commits: &[],
            has_uncommitted: false,
        }
    }
}
