//! Hands the stashes and side branches in one private git folder on to the next.
//!
//! It is the next sandbox that copies them, since the host follows no path that a sandbox could have written.

use std::fs;
use std::path::PathBuf;

use super::{Mount, SHELL, SandboxFolder};
use crate::engine::Engine;
use crate::store::TaskRow;
use crate::support::{OrWarn, files};

/// Earlier refs arrive packed, and so yield to the task's branch and its target, which the host wrote loose.
pub(super) const COPY: &str = "(cd /coppice/earlier || exit; \
    cp -R objects/?? objects/pack /coppice/git/objects; \
    git --git-dir=. for-each-ref --format='%(objectname) %(refname)' >/coppice/git/packed-refs; \
    mkdir -p /coppice/git/logs/refs; cp logs/refs/stash /coppice/git/logs/refs) 2>/dev/null; \
    : >/coppice/git/whole";

/// The last private folder of the agent's runs, or of the human's shells. Ask before `line`'s own is cleared.
pub(super) fn earlier(engine: &Engine, task: &TaskRow, line: &str) -> Option<Mount> {
    let git = |line: &str| SandboxFolder::of(engine, task, line).folder.join("git");
    // A sandbox that never started, or was ended as it copied, has less than the one before it.
    let is_whole = |git: &PathBuf| git.join("whole").symlink_metadata().is_ok();
    let folder = if line == SHELL {
        let kept = SandboxFolder::of(engine, task, "earlier-shell").folder;
        if is_whole(&git(SHELL)) {
            files::discard(&kept);
            fs::rename(git(SHELL), &kept).or_warn("keep a shell's git folder");
        }
        Some(kept).filter(is_whole)
    } else {
        (1..line.parse::<u32>().ok()?).rev().map(|run| git(&run.to_string())).find(is_whole)
    };
    Some(Mount::read(folder?, "/coppice/earlier"))
}
