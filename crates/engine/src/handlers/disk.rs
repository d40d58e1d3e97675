//! How much space a project takes, and emptying its trash.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use coppice_api::calls::{ClearTrash, GetDiskUse};
use coppice_api::{DiskUse, TaskDiskUse};
use coppice_core::{Error, Result, State};
use coppice_git::ignored_files;

use crate::close;
use crate::context::Context;
use crate::store::{Checkout, now};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

fn size(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|found| found.blocks() * 512).sum()
}

pub async fn disk_use(cx: &Context, _: GetDiskUse) -> Result<DiskUse> {
    cx.require_human("measure disk use")?;
    let (project, engine) = (cx.project().await?, cx.engine.clone());
    let tasks = cx.store.read().await?.tasks(&project.id).await?;
    cx.blocking(move || {
        let mut used = DiskUse {
            scratch: size(&engine.home.data().join("scratch").join(&project.id.0))
                + size(&crate::sandbox::history(&engine, &project.id)),
            ..DiskUse::default()
        };
        for task in tasks {
            let [worktree, trash, logs] =
                [task.tree().path, close::trash(&engine, &task), engine.home.task(&task.id)]
                    .map(|folder| size(&folder));
            let trash = trash + size(&ignored_files(&close::trash(&engine, &task)));
            (used.worktrees, used.trash, used.logs) =
                (used.worktrees + worktree, used.trash + trash, used.logs + logs);
            used.tasks.push(TaskDiskUse { task: task.id, bytes: worktree + trash + logs });
        }
        used.tasks.sort_by_key(|task| std::cmp::Reverse(task.bytes));
        used
    })
    .await
}

/// Returns the bytes freed.
pub async fn clear_trash(cx: &Context, request: ClearTrash) -> Result<u64> {
    cx.require_human("clear the trash")?;
    let (project, mut freed) = (cx.project().await?, 0);
    let tasks = cx.store.read().await?.tasks(&project.id).await?;
    for task in
        tasks.iter().filter(|task| task.state_since <= now() - i64::from(request.older_than_days) * DAY_MS)
    {
        // The writer is held while the folder is renamed, so that no restore can begin on it.
        let mut tx = cx.store.write().await?;
        let task = tx.task(&task.id).await?;
        let trash = close::trash(cx, &task);
        let ignored = ignored_files(&trash);
        let (repo, key, doomed) = (project.repo(), task.id.0.clone(), trash.with_extension("deleting"));
        if (task.state, task.checkout) == (State::Closed, Checkout::Away) && trash.exists() {
            let doomed = doomed.clone();
            cx.git(
                move || if repo.outlasts_trash(&key)? { Ok(std::fs::rename(trash, doomed)?) } else { Ok(()) },
            )
            .await?;
        }
        if task.checkout == Checkout::Away && ignored.exists() && !doomed.exists() {
            std::fs::rename(ignored, &doomed).map_err(|cause| Error::storage("clear the trash", cause))?;
        }
        drop(tx);
        if doomed.exists() {
            freed += cx.git(move || Ok((size(&doomed), std::fs::remove_dir_all(&doomed)?).0)).await?;
        }
    }
    crate::reserve::adjust(&cx.home);
    Ok(freed)
}
