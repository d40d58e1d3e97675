//! How much space a project takes, and emptying its trash.

use coppice_api::calls::{ClearTrash, GetDiskUse};
use coppice_api::{DiskUse, TaskDiskUse};
use coppice_core::Result;
use coppice_git::ignored_files;

use crate::store::now;
use crate::support::files::size;
use crate::tasks::caller::Context;
use crate::workspace::{emptying, installs, trash};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

pub async fn disk_use(cx: &Context, _: GetDiskUse) -> Result<DiskUse> {
    let project = cx.project().await?;
    let engine = cx.engine.clone();
    let tasks = cx.store.read().await?.tasks(&project.id).await?;
    cx.blocking(move || {
        let mut used = DiskUse {
            scratch: size(&engine.home.data().join("scratch").join(&project.id.0))
                + size(&installs::folder(&engine, &project.id))
                + size(&crate::sandbox::history(&engine, &project.id)),
            ..DiskUse::default()
        };
        for task in tasks {
            let [worktree, trash, logs] =
                [task.tree().path, trash::trash(&engine, &task), engine.home.task(&task.id)]
                    .map(|folder| size(&folder));
            let trash = trash + size(&ignored_files(&trash::trash(&engine, &task)));
            used.worktrees += worktree;
            used.trash += trash;
            used.logs += logs;
            used.tasks.push(TaskDiskUse { task: task.id, bytes: worktree + trash + logs });
        }
        used.tasks.sort_by_key(|task| std::cmp::Reverse(task.bytes));
        used
    })
    .await
}

/// Returns the bytes freed.
pub async fn clear_trash(cx: &Context, request: ClearTrash) -> Result<u64> {
    let project = cx.project().await?;
    let mut freed = 0;
    let tasks = cx.store.read().await?.tasks(&project.id).await?;
    for task in
        tasks.iter().filter(|task| task.life.since <= now() - i64::from(request.older_than_days) * DAY_MS)
    {
        freed += emptying::empty(cx, &task.id).await?;
    }
    let kept = installs::folder(cx, &project.id);
    let before = size(&kept);
    installs::prune(cx, &project.id, 0).await?;
    freed += before.saturating_sub(size(&kept));
    crate::support::reserve::adjust(&cx.home);
    Ok(freed)
}
