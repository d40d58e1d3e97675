//! Lets work that waits for a wrong setting go on as soon as the setting is changed.

use std::sync::Arc;

use coppice_core::Result;

use crate::compose::pausing;
use crate::engine::Engine;
use crate::project::refresh;
use crate::support::OrWarn;

pub async fn follow(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    loop {
        take_up(&engine).await.or_warn("take up corrected settings");
        // A change to the settings is announced as one that may concern any project.
        while commits.next().await.project.is_some() {}
    }
}

async fn take_up(engine: &Engine) -> Result<()> {
    let waiting = engine.store.read().await?.awaiting_correction().await?;
    for task in waiting {
        let new = refresh::settings(engine, &task).await?;
        let old = &task.settings;
        if (&new.setup, &new.check, &new.test) != (&old.setup, &old.check, &old.test) {
            let mut tx = engine.store.write().await?;
            let mut task = tx.task(&task.id).await?;
            task.settings.0 = new;
            pausing::lift_for(&mut tx, &mut task).await?;
            tx.commit().await?;
        }
    }
    Ok(())
}
