//! Keeps an environment for as long as a task may run with it. It is a private file and not a row, so
//! that deleting it leaves no copy in the database's free pages, its log or its backups.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use coppice_api::{Home, env};
use coppice_core::{Error, Result};

use super::Environment;
use crate::store::TaskRow;

/// How many requests are about to give each environment to a task.
#[derive(Default)]
pub struct Leases(Mutex<HashMap<String, usize>>);

impl Leases {
    pub fn lock(&self) -> MutexGuard<'_, HashMap<String, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn folder(home: &Home) -> PathBuf {
    home.data().join("environments")
}

/// Once its environment has been deleted, a task has its `PATH` and the session's variables, which is
/// enough to put it away. A request that sets it to work again gives it a new one.
pub fn load(home: &Home, task: &TaskRow) -> Result<Environment> {
    let mut variables = env::variables();
    if let Some(id) = &task.environment {
        let failed = |cause: std::io::Error| Error::storage("read the task's environment", cause.kind());
        match std::fs::read(folder(home).join(id)) {
            Ok(json) => return serde_json::from_slice(&json).map_err(|cause| failed(cause.into())),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
                variables = super::session(variables)
            }
            Err(cause) => return Err(failed(cause)),
        }
    }
    variables.extend(task.search_path.clone().map(|path| ("PATH".into(), path)));
    Ok(Environment::new(variables, task.place.checkout.iter().map(PathBuf::from).collect()))
}
