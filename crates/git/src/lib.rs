//! Worktrees, snapshots, diffs and merges. It knows nothing of tasks, and every call blocks.
//!
//! Every write goes through the `git` program, so that LFS, filters, hooks, signing and sparse
//! checkouts behave as they do for the user; libgit2 silently skips them all. libgit2 only
//! reads objects by id, and `git` takes over where it cannot. Nothing here ever stashes,
//! because the stash is shared between worktrees.

mod advance;
mod agent_git;
mod checkouts;
mod commit;
mod conflicts;
mod diff;
mod error;
pub mod files;
mod guard;
mod history;
mod hooks;
mod land;
mod lines;
mod listing;
mod merging;
mod mixing;
mod nested;
mod objects;
mod preview;
mod private;
mod provided;
mod provision;
mod remotes;
mod repo;
mod run;
mod screening;
mod shadow;
mod standing;
mod submodules;
mod supervisor;
mod trash;
mod worktree;

pub use advance::{Advance, Obstacle};
pub use checkouts::Behind;
pub use conflicts::Conflicts;
pub use diff::{Change, ChangeKind, text_diff};
pub use error::{Error, Result};
pub use land::Method;
pub use merging::{Conflict, Merge};
pub use mixing::Take;
pub use provision::copy_entry;
pub use remotes::Remote;
pub use repo::Repo;
pub use run::{REPOSITORY_VARIABLES, share_lock, version};
pub use supervisor::Supervisor;
pub use trash::ignored_files;
pub use worktree::Worktree;

pub use agent_git::AgentGit;
pub use supervisor::Fence;
