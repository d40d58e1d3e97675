//! Has an agent's own git refuse to move or push any branch but the task's. It stops mistakes only.
//!
//! It lives in the agent's environment, so the repository's settings and the user's own git are untouched.
//! Hooks do most of it. They are named by a variable, which outlasts a login shell that resets `PATH`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::files::{quote, write_script};
use crate::private::config_entry;
use crate::{Result, Worktree};

const HOOKS: &str = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg \
    commit-msg post-commit pre-rebase post-checkout post-merge pre-push reference-transaction pre-auto-gc \
    post-rewrite sendemail-validate post-index-change";
const SETTINGS: &str = "GIT_CONFIG_PARAMETERS";

pub struct AgentGit<'a> {
    /// Where its scripts are written.
    pub folder: &'a Path,
    /// The real program.
    pub git: &'a Path,
    pub branch: &'a str,
    pub target: &'a str,
}

impl AgentGit<'_> {
    /// Writes the scripts, and has `variables` lead to them.
    pub fn install(&self, worktree: &Worktree, variables: &mut BTreeMap<String, String>) -> Result<()> {
        let common = worktree.common()?.canonicalize()?;
        let notes = worktree.notes()?;
        let hooks = self.folder.join("hooks");
        let config = self.folder.join("config");
        crate::files::remove(self.folder)?;
        fs::create_dir_all(&notes)?;

        // Other repositories, such as those that its tests make, are left alone.
        let mut pattern = common.to_string_lossy().into_owned();
        for special in ["\\", "*", "?", "["] {
            pattern = pattern.replace(special, &format!("\\{special}"));
        }
        let include = |place: &str| {
            format!(
                "{}={}",
                quote(&format!("includeIf.gitdir:{place}.path")),
                quote(&config.to_string_lossy())
            )
        };
        let settings = format!("{} {}", include(&pattern), include(&format!("{pattern}/worktrees/*")));

        let mut head = "#!/bin/sh\n".to_owned();
        for (name, value) in [("own", self.branch), ("target", self.target), ("settings", &settings)] {
            head += &format!("{name}={}\n", quote(value));
        }
        for (name, path) in
            [("git", self.git), ("common", &common), ("admin", &worktree.admin()?), ("notes", &notes)]
        {
            head += &format!("{name}={}\n", quote(&path.to_string_lossy()));
        }
        head += include_str!("rules.sh");
        write_script(&self.folder.join("bin/git"), &(head.clone() + include_str!("git.sh")))?;
        write_script(&self.folder.join("hook"), &(head + include_str!("hook.sh")))?;
        fs::create_dir(&hooks)?;
        for name in HOOKS.split(' ') {
            symlink("../hook", hooks.join(name))?;
        }
        // To a hook, packing the user's branches looks like deleting them.
        let entries =
            [("core.hooksPath", &*hooks.to_string_lossy()), ("gc.auto", "0"), ("maintenance.auto", "false")];
        fs::write(&config, entries.map(|(key, value)| config_entry(key, value)).concat())?;

        let given = variables.remove(SETTINGS).filter(|given| !given.is_empty());
        variables
            .insert(SETTINGS.into(), given.map_or(settings.clone(), |given| format!("{settings} {given}")));
        let path = variables.entry("PATH".into()).or_default();
        *path = format!("{}:{path}", self.folder.join("bin").display());
        Ok(())
    }
}

impl Worktree {
    /// Whether it was the agent's git that moved the task's branch to `commit`.
    pub fn was_made_by_agent(&self, commit: &str) -> Result<bool> {
        Ok(fs::read_to_string(self.notes()?.join("made")).is_ok_and(|made| made.trim() == commit))
    }
}
