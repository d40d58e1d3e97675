//! Deletes from the trash. Refs still hold a task's commits and files, but for those that git ignores.

use std::path::PathBuf;

use coppice_core::{Checkout, Error, Result, TaskId};
use coppice_git::ignored_files;

use super::trash::trash;
use crate::engine::Engine;
use crate::store::{TaskRow, TrashRow};
use crate::support::files::size;

/// Takes note of what `newest` has put in the trash, and deletes the rest, oldest first, until all of it fits.
pub async fn keep_within_bound(engine: &Engine, newest: &TaskRow) -> Result<()> {
    let folder = trash(engine, newest);
    let bytes = engine.blocking(move || size(&folder) + size(&ignored_files(&folder))).await? as i64;
    if bytes == 0 {
        return Ok(());
    }
    let mut tx = engine.store.write().await?;
    TrashRow { task: newest.id.clone(), bytes }.put(&mut tx).await?;
    let mut excess = tx.trash_bytes().await? - (engine.config()?.max_trash_gb * 1e9) as i64;
    let trashed = if excess > 0 { tx.trashed().await? } else { Vec::new() };
    tx.commit().await?;
    for row in trashed.into_iter().filter(|row| row.task != newest.id) {
        if excess <= 0 {
            break;
        }
        excess -= empty(engine, &row.task).await? as i64;
    }
    Ok(())
}

/// Deletes what the task has in the trash, unless that is the only copy of its work. Returns the bytes freed.
pub async fn empty(engine: &Engine, id: &TaskId) -> Result<u64> {
    let Some(doomed) = set_aside(engine, id).await?.filter(|doomed| doomed.exists()) else { return Ok(0) };
    let delete = move || {
        let bytes = size(&doomed);
        coppice_git::files::remove(&doomed).map(|()| bytes)
    };
    engine.blocking(delete).await?.map_err(|cause| Error::storage("clear the trash", cause))
}

/// The writer is held while the folder is renamed, so that no restore can begin on it.
async fn set_aside(engine: &Engine, id: &TaskId) -> Result<Option<PathBuf>> {
    let mut tx = engine.store.write().await?;
    let task = tx.task(id).await?;
    if task.workspace.checkout != Checkout::Away {
        return Ok(None);
    }
    let folder = trash(engine, &task);
    let doomed = folder.with_extension("deleting");
    let repo = tx.project(&task.project).await?.repo();
    let key = id.0.clone();
    let can_go = folder.exists() && engine.git(move || repo.outlasts_trash(&key)).await?;
    let chosen = if can_go { folder } else { ignored_files(&folder) };
    if chosen.exists() && !doomed.exists() {
        std::fs::rename(chosen, &doomed).map_err(|cause| Error::storage("clear the trash", cause))?;
        tx.forget_trash(id).await?;
    }
    // This must work on a full disk, where the note cannot be changed.
    if let Err(error) = tx.commit().await {
        tracing::warn!("The trash's size is out of date: {error}");
    }
    Ok(Some(doomed))
}
