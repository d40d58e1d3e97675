//! Runs the `git` program.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use crate::supervisor::{Supervisor, end_group};
use crate::{Error, Result};

/// Set when Coppice is started from a git hook or alias. They would point git at the wrong place.
pub const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
];

static MARKER: Mutex<Option<File>> = Mutex::new(None);

/// Gives each git this empty file as its standard input. A lock on it then lasts until this process and
/// every git that it started have ended. The daemons that git leaves behind let go of their input.
pub fn share_lock(file: Option<File>) {
    *MARKER.lock().unwrap_or_else(PoisonError::into_inner) = file;
}

pub(crate) struct Git {
    command: Command,
    folder: PathBuf,
    verb: String,
    supervisor: Arc<Supervisor>,
    spares_children: bool,
}

pub(crate) fn git(folder: &Path, arguments: &[&str]) -> Git {
    git_after(&[], folder, arguments)
}

/// Has the command in `prefix` start git.
pub(crate) fn git_after(prefix: &[String], folder: &Path, arguments: &[&str]) -> Git {
    let supervisor = Supervisor::current();
    let mut words = prefix.iter().map(OsStr::new).chain([supervisor.program.as_os_str()]);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    if let Some(variables) = &supervisor.variables {
        command.env_clear().envs(variables);
    }
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let marker =
        MARKER.lock().unwrap_or_else(PoisonError::into_inner).as_ref().and_then(|file| file.try_clone().ok());
    command.current_dir(folder).stdin(marker.map_or(Stdio::null(), Stdio::from));
    command.args(["-c", "core.quotePath=false", "-c", "color.ui=false"]).args(arguments);
    // Reading must not take the index lock from under an agent, and nobody is there to type.
    command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0").env("GIT_EDITOR", "true");
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    let verb = arguments.first().copied().unwrap_or_default().into();
    Git { command, folder: folder.into(), verb, supervisor, spares_children: false }
}

impl Git {
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Uses this index, if one is given, in place of the worktree's own.
    pub fn index(self, index: Option<&Path>) -> Self {
        index.into_iter().fold(self, |git, index| git.env("GIT_INDEX_FILE", index))
    }

    pub fn input(mut self, bytes: impl AsRef<[u8]>) -> Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes.as_ref())?;
        file.rewind()?;
        self.command.stdin(file);
        Ok(self)
    }

    /// What errors call it, after the word "git".
    pub fn called(self, verb: &str) -> Self {
        Self { verb: verb.into(), ..self }
    }

    /// What it leaves running in the background is not ended with it.
    pub fn sparing_children(self) -> Self {
        Self { spares_children: true, ..self }
    }

    /// Outranks every config file, and reaches the gits that this one starts.
    pub fn config(mut self, settings: &[(String, String)]) -> Self {
        let given: usize =
            self.supervisor.variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
        for ((key, value), index) in settings.iter().zip(given..) {
            self = self
                .env(&format!("GIT_CONFIG_KEY_{index}"), key)
                .env(&format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        self.env("GIT_CONFIG_COUNT", (given + settings.len()).to_string())
    }

    /// For commands that commit. The user's own identity is used wherever they have one.
    pub fn with_identity(mut self) -> Result<Self> {
        let set = git(&self.folder, &["config", "--get-regexp", r"^user\.(name|email)$"])
            .optional()?
            .unwrap_or_default();
        let is_set = |key: &str| {
            set.lines()
                .rev()
                .find_map(|line| line.strip_prefix(key))
                .is_some_and(|value| !value.trim().is_empty())
        };
        for role in
            ["AUTHOR", "COMMITTER"].into_iter().filter(|_| !is_set("user.name") || !is_set("user.email"))
        {
            if !git(&self.folder, &["var", &format!("GIT_{role}_IDENT")]).succeeds()? {
                self = self.by_coppice(role);
            }
        }
        Ok(self)
    }

    pub fn by_coppice(self, role: &str) -> Self {
        self.env(&format!("GIT_{role}_NAME"), "Coppice")
            .env(&format!("GIT_{role}_EMAIL"), "coppice@localhost")
    }

    pub fn output(&mut self) -> Result<Output> {
        if (self.supervisor.is_stopped)() {
            return Err(Error::Stopped);
        }
        let mut child = self.command.spawn().map_err(|cause| match self.folder.is_dir() {
            true => Error::NoGit(cause),
            false => Error::Missing(self.folder.clone()),
        })?;
        let output = self.supervisor.wait(&mut child, &self.verb);
        if !self.spares_children {
            end_group(&child);
        }
        output
    }

    pub fn succeeds(mut self) -> Result<bool> {
        Ok(self.output()?.status.success())
    }

    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    pub fn failure(self, output: &Output) -> Error {
        Error::Failed { verb: self.verb, output: said(output) }
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    /// The output without its last line end.
    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    /// `None` where git says no by failing.
    pub fn optional(self) -> Result<Option<String>> {
        match self.text() {
            Err(Error::Failed { .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    /// The fields of output asked for with `-z`.
    pub fn fields(self) -> Result<Vec<String>> {
        Ok(fields(&self.bytes()?))
    }
}

pub(crate) fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stderr[..], &output.stdout].concat()).trim().to_owned()
}

pub(crate) fn fields(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).split_terminator('\0').map(str::to_owned).collect()
}

pub fn version() -> Result<String> {
    Ok(git(Path::new("/"), &["version"]).text()?.trim_start_matches("git version ").to_owned())
}
