//! Stores the environments of new tasks, and deletes each when no task or request needs it.

use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::sync::Arc;

use coppice_core::{Error, Result};

use crate::engine::Engine;
use crate::environment::Environment;
use crate::environment::stored::folder;

/// Keeps an environment from being deleted until its task has been stored.
pub struct Lease {
    engine: Arc<Engine>,
    id: String,
}

impl Lease {
    pub fn take(engine: &Arc<Engine>, id: &str) -> Self {
        *engine.leases.lock().entry(id.into()).or_default() += 1;
        Self { engine: engine.clone(), id: id.into() }
    }

    pub fn is_missing(&self) -> bool {
        !folder(&self.engine.home).join(&self.id).exists()
    }

    pub fn write(&self, environment: &Environment) -> Result<()> {
        let folder = folder(&self.engine.home);
        let write = || {
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            // Such a file is made readable by its owner alone.
            let mut file = tempfile::NamedTempFile::with_prefix_in(format!("{}.", self.id), &folder)?;
            file.write_all(&serde_json::to_vec(environment)?)?;
            file.as_file().sync_all()?;
            std::io::Result::Ok(file.persist(folder.join(&self.id))?)
        };
        write().map(drop).map_err(|cause| Error::storage("keep the task's environment", cause))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.engine.leases.lock().retain(|id, count| {
            *count -= usize::from(*id == self.id);
            *count > 0
        });
        let engine = self.engine.clone();
        let id = self.id.clone();
        self.engine.spawn(async move { delete_unused(&engine, [id]).await });
    }
}

/// Deletes each environment when the last task that may need it is finished with.
pub async fn sweep(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    let all = || {
        let files = folder(&engine.home).read_dir().into_iter().flatten().flatten();
        files.filter_map(|file| file.file_name().into_string().ok()).collect::<Vec<_>>()
    };
    delete_unused(&engine, all()).await;
    loop {
        let touched = commits.next().await;
        let ids = if touched.project.is_none() { all() } else { touched.environments.clone() };
        delete_unused(&engine, ids).await;
    }
}

async fn delete_unused(engine: &Engine, files: impl IntoIterator<Item = String>) {
    for file in files {
        let id = file.split('.').next().unwrap_or_default();
        let delete = async {
            if engine.store.read().await?.environment_is_needed(id).await? {
                return Ok(());
            }
            // While the writer is held, a request that has let go of its lease has stored its tasks.
            let mut tx = engine.store.write().await?;
            let is_needed = tx.environment_is_needed(id).await?;
            let leases = engine.leases.lock();
            if is_needed || leases.contains_key(id) {
                return Ok(());
            }
            coppice_git::files::remove(&folder(&engine.home).join(&file))
                .map_err(|cause| Error::storage("delete it", cause))
        };
        if let Err(error) = delete.await {
            tracing::warn!("A finished task's environment is still on disk: {error}");
        }
    }
}
