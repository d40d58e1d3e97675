//! Remembers each pod from before it is asked for until it is known to be gone, so that no crash leaves one behind.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use coppice_terminal::Record;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Cluster;

/// A request to make a pod can outlive the engine that sent it, but not for this long.
const IN_FLIGHT: Duration = Duration::from_secs(60);

/// A task has at most one pod on each line: its agent's, its shell's, and those of its commands.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub task: String,
    pub line: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub key: Key,
    pub name: String,
    pub cluster: Cluster,
    /// Names the settings that it was made with.
    pub recipe: String,
    /// Once this is stored, the program may have started.
    pub program: Option<Program>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Agent,
    Shell,
    /// It can simply be run again.
    Command,
}

/// Where things go on this machine.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub role: Role,
    pub record: PathBuf,
    pub socket: PathBuf,
    /// Each socket in the pod, and the one here that it leads to.
    pub forwards: Vec<(PathBuf, PathBuf)>,
    /// For files of the user's that the pod has changed too.
    pub set_aside: PathBuf,
}

impl Program {
    pub(super) fn is_over(&self) -> bool {
        Record::at(self.record.clone()).has_ended() || Outcome::of(&self.record).loss.is_some()
    }
}

/// What a program's record cannot say.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub is_out_of_memory: bool,
    pub loss: Option<Loss>,
}

/// The program did not end by itself.
#[derive(Debug, Serialize, Deserialize)]
pub struct Loss {
    /// Words to follow "its pod".
    pub how: String,
    /// How old the last checkpoint was when the loss was found.
    pub age_s: u64,
}

impl Outcome {
    pub fn of(record: &Path) -> Self {
        read(&record.join("pod.json")).unwrap_or_default()
    }

    pub(super) fn save(&self, record: &Path) -> io::Result<()> {
        write(&record.join("pod.json"), self)
    }
}

pub fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// The file is private to the user, and is never seen half written.
pub fn write(file: &Path, value: &impl Serialize) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
    fresh.write_all(&serde_json::to_vec(value)?)?;
    fresh.as_file().sync_data()?;
    fresh.persist(file).map(drop).map_err(|failure| failure.error)
}

pub struct Ledger {
    folder: PathBuf,
}

fn entries_in(folder: &Path) -> Vec<Entry> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    files
        .filter(|file| file.extension().is_some_and(|end| end == "json"))
        .filter_map(|file| read(&file))
        .collect()
}

impl Ledger {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Tells this engine's pods from others'.
    pub fn owner(&self) -> io::Result<String> {
        static CHOOSING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = CHOOSING.lock();
        let file = self.folder.join("owner");
        let choose = || {
            let owner = format!("{:.12}", uuid::Uuid::new_v4().simple().to_string());
            write(&file, &owner).map(|()| owner)
        };
        read(&file).map_or_else(choose, Ok)
    }

    fn file(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{}-{}.json", key.task, key.line))
    }

    fn retired_file(&self, entry: &Entry) -> PathBuf {
        self.folder.join(format!("retired/{}.json", entry.name))
    }

    pub fn entry(&self, key: &Key) -> Option<Entry> {
        read(&self.file(key))
    }

    pub fn save(&self, entry: &Entry) -> io::Result<()> {
        write(&self.file(&entry.key), entry)
    }

    pub fn current(&self) -> Vec<Entry> {
        entries_in(&self.folder)
    }

    /// Those that are done with, and may still be there.
    pub fn retired(&self) -> Vec<Entry> {
        entries_in(&self.folder.join("retired"))
    }

    /// Frees its line for another pod.
    pub fn retire(&self, entry: &Entry) -> io::Result<()> {
        if self.entry(&entry.key).is_none_or(|current| current.name != entry.name) {
            return Ok(());
        }
        fs::create_dir_all(self.folder.join("retired"))?;
        fs::rename(self.file(&entry.key), self.retired_file(entry))
    }

    /// For one that the cluster has just been told to delete.
    pub fn forget(&self, entry: &Entry, was_there: bool) {
        let file = self.retired_file(entry);
        let age = file.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
        let may_yet_appear = !was_there && entry.program.is_none() && age.is_some_and(|age| age < IN_FLIGHT);
        if !may_yet_appear && let Err(cause) = coppice_git::files::remove(&file) {
            tracing::warn!("Could not remove {}: {cause}", file.display());
        }
    }
}
