//! Where Coppice keeps things.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use coppice_core::{BatchId, Error, Result, TaskId};
use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};

use crate::env;

/// A socket's path may be 104 bytes on macOS; this leaves room for the longest file name.
const LONGEST_SOCKET_FOLDER: usize = 76;

#[derive(Debug, Clone)]
pub struct Home {
    data: PathBuf,
    config: PathBuf,
}

impl Home {
    /// `COPPICE_HOME` if it is set, else the platform's folders.
    pub fn find() -> Result<Self> {
        if let Some(home) = std::env::var_os(env::HOME).filter(|home| !home.is_empty()) {
            let data =
                std::path::absolute(home).map_err(|cause| Error::storage("find COPPICE_HOME", cause))?;
            return Ok(Self::at(data));
        }
        let platform = etcetera::choose_base_strategy()
            .map_err(|_| Error::invalid("There is no home folder", "Set HOME or COPPICE_HOME."))?;
        Ok(Self { data: platform.data_dir().join("coppice"), config: platform.config_dir().join("coppice") })
    }

    pub fn at(folder: PathBuf) -> Self {
        Self { config: folder.clone(), data: folder }
    }

    /// Makes the folders, private to the user.
    pub fn create(&self) -> Result<()> {
        let sockets = self.sockets();
        for folder in [&self.data, &self.config, &self.data.join("tasks"), &sockets, &self.guest_sockets()] {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
            made.map_err(|cause| Error::storage(format_args!("create {}", folder.display()), cause))?;
        }
        self.check_sockets()
    }

    /// The socket folder may be in `/tmp`, where another user could have made it first.
    pub fn check_sockets(&self) -> Result<()> {
        let folder = self.sockets();
        match folder.symlink_metadata() {
            Ok(found) if found.uid() != rustix::process::getuid().as_raw() || found.mode() & 0o077 != 0 => {
                Err(Error::invalid(
                    format!("{} is not private to you", folder.display()),
                    "Remove that folder, or set COPPICE_HOME to a folder of your own.",
                ))
            }
            _ => Ok(()),
        }
    }

    pub fn data(&self) -> &Path {
        &self.data
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn database(&self) -> PathBuf {
        self.data.join("coppice.db")
    }

    pub fn engine_lock(&self) -> PathBuf {
        self.data.join("engine.lock")
    }

    /// `coppice web` writes its port here, and holds a lock on the file for as long as it serves.
    pub fn web_port_file(&self) -> PathBuf {
        self.data.join("web-port")
    }

    pub fn engine_log(&self) -> PathBuf {
        self.data.join("engine.log")
    }

    pub fn engine_socket(&self) -> PathBuf {
        self.sockets().join("engine.sock")
    }

    /// A sandbox sees this as its folder of sockets. Its engine socket serves agents alone.
    pub fn guest_sockets(&self) -> PathBuf {
        self.sockets().join("guest")
    }

    /// Prompts, logs and screens of one task.
    pub fn task(&self, task: &TaskId) -> PathBuf {
        self.data.join("tasks").join(&task.0)
    }

    /// The folder that the steps of a pipeline's run share.
    pub fn shared(&self, run: &BatchId) -> PathBuf {
        self.data.join("shared").join(&run.0)
    }

    pub fn run(&self, task: &TaskId, run: u32) -> PathBuf {
        self.task(task).join(format!("run-{run}"))
    }

    /// `run` is a run's number, or the name of some other program of the task.
    pub fn holder_socket(&self, task: &TaskId, run: impl std::fmt::Display) -> PathBuf {
        self.sockets().join(format!("{task}-{run}.sock"))
    }

    fn sockets(&self) -> PathBuf {
        let inside = self.data.join("run");
        if inside.as_os_str().len() <= LONGEST_SOCKET_FOLDER {
            return inside;
        }
        // Not TMPDIR: an agent may be given another one, and must find the same sockets.
        let spelled: PathBuf = self.data.components().collect();
        let hash = format!("{:x}", Sha256::digest(spelled.as_os_str().as_encoded_bytes()));
        format!("/tmp/coppice-{}-{}", rustix::process::getuid().as_raw(), &hash[..16]).into()
    }
}
