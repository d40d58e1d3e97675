//! What every process that works for a task is given: agents, checks and shells alike.

use std::path::PathBuf;

use coppice_api::{PORTS_EACH, env};
use coppice_core::Purpose;

use crate::engine::Engine;
use crate::store::TaskRow;

pub fn variables(engine: &Engine, task: &TaskRow, search_path: Option<&str>) -> Vec<(String, String)> {
    let bin = engine.program.parent().unwrap_or(&engine.program).display();
    let search_path = search_path.map_or_else(|| std::env::var("PATH").unwrap_or_default(), str::to_owned);
    let mut variables = vec![
        ("PATH", format!("{bin}:{search_path}")),
        (env::HOME, engine.home.data().display().to_string()),
        (env::TASK, task.id.0.clone()),
    ];
    variables.extend(shared(engine, task).map(|folder| (env::SHARED, folder.display().to_string())));
    if let Some(port) = task.port {
        variables.extend(
            [("PORT", port), ("COPPICE_PORT", port), ("COPPICE_PORT_LAST", port + PORTS_EACH - 1)]
                .map(|(name, port)| (name, port.to_string())),
        );
    }
    variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// The folder that the steps of the task's pipeline share.
pub fn shared(engine: &Engine, task: &TaskRow) -> Option<PathBuf> {
    let folder = engine.home.shared(task.batch.as_ref().filter(|_| task.part.purpose == Purpose::Step)?);
    let _ = std::fs::create_dir_all(&folder);
    Some(folder)
}
