//! Lands a submission by pushing it and opening a pull request with `gh`. The target is left alone.

use std::process::Stdio;
use std::time::Duration;

use coppice_core::{Error, ErrorCode, Result, text};

use crate::engine::Engine;
use crate::store::{ProjectRow, SubmissionRow, TaskRow};

/// Returns the pull request's address. Safe to repeat.
pub async fn open(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    submission: &SubmissionRow,
) -> Result<String> {
    let search_path = task.search_path.clone().or(std::env::var("PATH").ok());
    let missing = |_| {
        Error::new(
            ErrorCode::Unsupported,
            "Landing by pull request needs `gh`, which was not found",
            "Install the GitHub CLI, then approve again.",
        )
    };
    let gh = which::which_in("gh", search_path, &project.path).map_err(missing)?;
    let (repo, head, branch) = (project.repo(), submission.head.clone(), task.branch.clone());
    let remote = task.settings.remote.clone().unwrap_or_else(|| "origin".into());
    engine.git(move || repo.push(&remote, &head, &branch)).await?;

    let body = text::inert(submission.summary.as_deref().unwrap_or_default());
    let options = [
        ("head", &*task.branch),
        ("base", &task.target),
        ("title", &task.title),
        ("body", &body[..body.floor_char_boundary(60_000)]),
    ];
    let mut create = tokio::process::Command::new(gh);
    create.args(["pr", "create"]).args(options.map(|(name, value)| format!("--{name}={value}")));
    create.current_dir(&project.path).env("GH_PROMPT_DISABLED", "1").stdin(Stdio::null()).kill_on_drop(true);
    let failed = |why: String| {
        Error::new(
            ErrorCode::Git,
            format!("{} was pushed, but `gh pr create` failed: {why}", task.branch),
            "Mend that, then approve again.",
        )
    };
    let output = tokio::time::timeout(Duration::from_secs(120), create.output())
        .await
        .map_err(|cause| failed(cause.to_string()))?;
    let output = output.map_err(|cause| failed(cause.to_string()))?;
    // If there is one already, gh fails and gives its address.
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
    let address = said
        .split_whitespace()
        .find(|word| word.starts_with("http") && word.contains("/pull/"))
        .map(str::to_owned);
    address.ok_or_else(|| failed(said))
}
