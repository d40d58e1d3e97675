//! Marks a landed task's plan as done in the user's checkout, where the task's commit could not: the plan is
//! untracked, or has uncommitted edits. The mark is taken back along with the landing.

use std::fs;
use std::path::PathBuf;

use coppice_core::{Result, plan};

use crate::engine::Engine;
use crate::store::{ProjectRow, TaskRow};
use crate::support::{OrWarn, files};

/// A plan outside the repository has an absolute path, and is never edited.
pub fn plan_of(task: &TaskRow) -> Option<&str> {
    task.plan.as_deref().filter(|plan| task.settings.mark_done != Some(false) && !plan.starts_with('/'))
}

/// The plan's file, unless that is absent or is a link.
fn file(project: &ProjectRow, task: &TaskRow) -> Option<PathBuf> {
    let file = project.repo_at(task.place.checkout.as_deref()).root.join(plan_of(task)?);
    file.symlink_metadata().is_ok_and(|found| found.is_file()).then_some(file)
}

fn unmarked_copy(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.task(&task.id).join("unmarked-plan.md")
}

pub async fn mark_in_place(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    commit: &str,
) -> Result<()> {
    let Some((file, path)) = file(project, task).zip(task.plan.clone()) else { return Ok(()) };
    let repo = project.repo();
    let commit = commit.to_owned();
    let copy = unmarked_copy(engine, task);
    let mark = move || {
        let marked = |bytes: &[u8]| plan::mark_done(bytes).ok().filter(|marked| marked != bytes);
        // A plan that is encrypted in the repository is not text there.
        if repo.file(&commit, &path)?.is_some_and(|committed| marked(&committed).is_none()) {
            return Ok(());
        }
        let before = fs::read(&file)?;
        let Some(after) = marked(&before) else { return Ok(()) };
        fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
        fs::write(copy, before)?;
        Ok(fs::write(file, after)?)
    };
    engine.git(mark).await
}

/// A plan that has been edited since it was marked is left alone.
pub fn take_back(engine: &Engine, project: &ProjectRow, task: &TaskRow) {
    let copy = unmarked_copy(engine, task);
    let Some((file, before)) = file(project, task).zip(fs::read(&copy).ok()) else { return };
    if fs::read(&file).ok() == plan::mark_done(&before).ok() {
        fs::write(file, before).or_warn("take back the mark on a plan");
    }
    files::discard(&copy);
}
