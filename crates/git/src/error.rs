//! What can go wrong.

use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Could not run git: {0}")]
    NoGit(std::io::Error),
    #[error("The folder {} is missing", .0.display())]
    Missing(PathBuf),
    #[error("{} is not in a git repository", .0.display())]
    NotARepository(PathBuf),
    #[error("{} is a bare repository", .0.display())]
    Bare(PathBuf),
    #[error("Conflict markers are left in {}", .0.join(", "))]
    Unresolved(Vec<String>),
    #[error("These files conflict, have no markers, and still hold only one side: {}", .0.join(", "))]
    Undecided(Vec<String>),
    #[error("{0} is a repository of its own, so git would commit a link to it and none of its files")]
    Embedded(String),
    #[error("The submodule {0} is at a commit that has not been pushed, so nobody else could check it out")]
    Unpushed(String),
    #[error("The worktree is on the branch {other}, which lacks the commits of its own branch {own}")]
    OnAnotherBranch { own: String, other: String },
    #[error(
        "It builds on commits of yours that {remote} does not have on {branch} ({commits} of them). Pushing it would publish those too, so nothing was pushed"
    )]
    Unpublished { remote: String, branch: String, commits: usize },
    #[error("{} is held by git, which is still running as process {pid}", lock.display())]
    Locked { lock: PathBuf, pid: u32 },
    #[error("A {0} is in progress in the worktree")]
    InProgress(&'static str),
    #[error("Git cannot safely work on a sandbox's files: {0}")]
    Unsafe(String),
    #[error("Coppice cannot confine this project's setup, checks and hooks: {0}")]
    Unconfinable(String),
    #[error("The {name} hook failed:\n{output}")]
    Hook { name: &'static str, output: String },
    #[error("The repository's commit-msg hook refused the message “{subject}”:\n{output}")]
    Message { subject: String, output: String },
    #[error("git {verb} was ended after {seconds} s. {output}")]
    TimedOut { verb: String, seconds: u64, output: String },
    #[error("It was stopped")]
    Stopped,
    #[error("git {verb} failed: {output}")]
    Failed { verb: String, output: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
