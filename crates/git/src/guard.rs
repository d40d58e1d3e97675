//! Keeps git on the host from running anything that a sandbox has written.
//!
//! A sandbox cannot reach the repository's config or hooks, but those may run files of the worktree:
//! `core.hooksPath = .husky`, a hook that runs the tests, a filter that is a script. And git enters a
//! nested repository, whose config is the sandbox's own. In a guarded worktree it does none of that.

use std::path::Path;

use crate::run::{Git, git};
use crate::{Error, Repo, Result, Worktree};

/// Filters that read no program and no setting of consequence from the worktree.
const SAFE_FILTERS: [&str; 2] = ["git-lfs", "git-crypt"];

/// The keys of the filter and merge drivers that might run a file of the worktree.
fn doubtful_drivers(folder: &Path) -> Vec<String> {
    let pattern = r"^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$";
    let listed = git(folder, &["config", "-z", "--get-regexp", pattern]).fields().unwrap_or_default();
    let is_safe = |command: &str| {
        let program = command.split_whitespace().next().unwrap_or_default().trim_matches(['"', '\'']);
        let name =
            if program.starts_with('/') { program.rsplit('/').next().unwrap_or_default() } else { program };
        SAFE_FILTERS.contains(&name)
    };
    let entries = listed.iter().filter_map(|entry| entry.split_once('\n'));
    entries.filter(|(_, command)| !is_safe(command)).map(|(key, _)| key.to_owned()).collect()
}

impl Worktree {
    pub(crate) fn git_with_hooks(&self, arguments: &[&str]) -> Git {
        if self.guarded { self.git(arguments) } else { git(&self.path, arguments) }
    }

    /// Runs no hook. Those that the user expects are run by [`crate::hooks`].
    pub(crate) fn git(&self, arguments: &[&str]) -> Git {
        let command = git(&self.path, arguments);
        if !self.guarded {
            return command.config(&[("core.hooksPath".into(), "/dev/null".into())]);
        }
        let off =
            [("core.hooksPath", "/dev/null"), ("core.fsmonitor", "false"), ("submodule.recurse", "false")];
        let mut settings: Vec<_> = off.map(|(key, value)| (key.to_owned(), value.to_owned())).into();
        for key in doubtful_drivers(&self.path) {
            match key.rsplit_once('.') {
                // A merge driver that fails leaves a conflict.
                Some((_, "driver")) | None => settings.push((key, "false".into())),
                Some((filter, _)) => {
                    settings.extend([(format!("{filter}.required"), "false".into()), (key, String::new())])
                }
            }
        }
        // Without its `.git`, git must not take the folder itself for a bare repository.
        command.config(&settings).env("GIT_DIR", self.path.join(".git"))
    }
}

impl Repo {
    /// Refuses a repository that relies on a filter which a guarded worktree would skip.
    pub fn check_guardable(&self) -> Result<()> {
        for key in doubtful_drivers(&self.root) {
            let Some((name, _)) = key.strip_prefix("filter.").and_then(|rest| rest.rsplit_once('.')) else {
                continue;
            };
            let filtered =
                git(&self.root, &["ls-files", "-z", "--", &format!(":(attr:filter={name})")]).fields()?;
            if let Some(path) = filtered.first() {
                return Err(Error::Unsafe(format!(
                    "{path} needs the filter `{name}`, which might run one of them"
                )));
            }
        }
        Ok(())
    }
}
