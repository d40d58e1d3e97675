//! Marks a landed task's plan as done in the user's checkout, where the task's commit could not: the plan is
//! untracked, or has uncommitted edits. The mark is taken back along with the landing.

use std::fs;
use std::path::PathBuf;

use coppice_core::Result;
use coppice_core::backlog::{self, Place};

use crate::engine::Engine;
use crate::store::{ProjectRow, TaskRow};
use crate::support::{OrWarn, files};

/// The plan's file, unless that is absent or is a link.
fn file<'a>(project: &ProjectRow, task: &'a TaskRow) -> Option<(PathBuf, Place<'a>)> {
    let place = task.plan_to_mark()?;
    let file = project.repo_at(task.place.checkout.as_deref()).root.join(place.file);
    file.symlink_metadata().is_ok_and(|found| found.is_file()).then_some((file, place))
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
    let Some(((file, _), plan)) = file(project, task).zip(task.plan.clone()) else { return Ok(()) };
    let repo = project.repo();
    let commit = commit.to_owned();
    let copy = unmarked_copy(engine, task);
    let mark = move || {
        let place = Place::of(&plan);
        let marked = |bytes: &[u8]| backlog::mark_done(place, bytes).filter(|marked| marked != bytes);
        // A plan that is encrypted in the repository is not text there. An item may be only in the user's own edits.
        let needs_no_mark = |committed: Vec<u8>| match backlog::mark_done(place, &committed) {
            Some(marked) => marked == committed,
            None => place.part.is_none(),
        };
        if repo.file(&commit, place.file)?.is_some_and(needs_no_mark) {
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
    let Some(((file, place), before)) = file(project, task).zip(fs::read(&copy).ok()) else { return };
    if let Some(unmarked) = fs::read(&file).ok().and_then(|now| backlog::take_back(place, &now, &before)) {
        fs::write(file, unmarked).or_warn("take back the mark on a plan");
    }
    files::discard(&copy);
}
