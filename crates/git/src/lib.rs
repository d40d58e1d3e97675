//! Worktrees, snapshots, diffs and merges. It knows nothing of tasks, and every call blocks.
//!
//! Every write goes through the `git` program, so that LFS, filters, hooks, signing and sparse
//! checkouts behave as they do for the user; libgit2 silently skips them all. libgit2 only
//! reads objects by id, and `git` takes over where it cannot. Nothing here ever stashes,
//! because the stash is shared between worktrees.

mod diff;
mod furnish;
mod guard;
mod land;
mod nested;
mod objects;
mod preview;
mod private;
mod repo;
mod run;
mod trash;
mod worktree;

pub use diff::{Change, ChangeKind};
pub use land::{Advance, Merged, Method};
pub use repo::Repo;
pub use run::{Error, REPOSITORY_VARIABLES, Result, share_lock, version};
pub use worktree::Worktree;
