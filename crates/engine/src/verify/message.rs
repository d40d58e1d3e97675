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
    reports: Vec<String>,
}

impl Account {
    pub async fn by(engine: &Engine, task: &TaskRow) -> Result<Self> {
        let submissions = engine.store.read().await?.submissions(&task.id).await?;
        // One that failed its check was no account of the finished work.
        let passed = submissions
            .into_iter()
            .filter(|earlier| earlier.checked.0.as_ref().is_none_or(|check| check.passed));
        let reports = passed.filter_map(|earlier| earlier.summary).chain(task.summary.clone()).collect();
        Ok(Self { id: task.id.0.clone(), title: task.title.clone(), reports })
    }

    pub fn work(&self) -> Work<'_> {
        Work {
            id: &self.id,
            title: &self.title,
            reports: &self.reports,
            commits: &[],
            has_uncommitted: false,
        }
    }
}
