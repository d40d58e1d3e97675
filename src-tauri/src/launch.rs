//! What the page starts from: the repository named on the command line, and what it last remembered.
//!
//! That is kept in Coppice's own folder, not the webview's storage, so `COPPICE_HOME` holds everything.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use coppice_api::{Error, Home, Result};
use serde::Serialize;
use serde_json::Value;
use tauri::State;

pub struct Launch {
    path: Option<String>,
    file: PathBuf,
}

#[derive(Serialize)]
pub struct Start {
    path: Option<String>,
    /// The user's home folder, which `~` stands for in a typed path.
    home: Option<PathBuf>,
    remembered: Option<Value>,
}

impl Launch {
    pub fn new(home: &Home, path: Option<OsString>) -> Self {
        let path = path.and_then(|path| std::path::absolute(path).ok());
        Self {
            path: path.map(|path| path.to_string_lossy().into_owned()),
            file: home.data().join("window.json"),
        }
    }
}

#[tauri::command]
pub fn launch(launch: State<'_, Launch>) -> Start {
    let remembered = fs::read(&launch.file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    Start { path: launch.path.clone(), home: std::env::home_dir(), remembered }
}

#[tauri::command]
pub fn remember(launch: State<'_, Launch>, state: Value) -> Result<()> {
    let draft = launch.file.with_extension(format!("{}.new", std::process::id()));
    fs::write(&draft, state.to_string())
        .and_then(|()| fs::rename(&draft, &launch.file))
        .map_err(|cause| Error::storage("save the window's layout", cause))
}
