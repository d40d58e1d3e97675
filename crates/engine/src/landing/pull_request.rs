//! Lands a submission by pushing it and opening a pull request with `gh`. The target is left alone.

use std::process::Stdio;
use std::time::Duration;

use coppice_core::{Error, ErrorCode, Result, text};

use super::car::Car;
use crate::jobs::{self, Job};
use crate::support::running_time;

/// Returns the pull request's address. Safe to repeat.
pub async fn open(job: &Job<'_>, car: &Car) -> Result<String> {
    let submission = &car.submission;
    let task = &job.task;
    let root = job.project.repo().root;
    let missing = |_| {
        Error::new(
            ErrorCode::Unsupported,
            "Landing by pull request needs `gh`, which was not found",
            "Install the GitHub CLI, then approve again.",
        )
    };
    let gh = which::which_in("gh", job.environment.get("PATH"), &root).map_err(missing)?;
    let repo = job.project.repo();
    let head = submission.head.clone();
    let branch = task.workspace.branch.clone();
    let remote = task.settings.remote.clone().unwrap_or_else(|| "origin".into());
    let target = task.workspace.target.clone();
    let base = submission.base.clone();
    job.git(move || {
        repo.check_pushed(&remote, &target, &base)?;
        repo.push(&remote, &head, &branch)
    })
    .await?;

    let own = car.own_message().map(|message| message.split_once('\n').unwrap_or((message, "")));
    let (title, body) = own.unwrap_or((&task.title, submission.summary.as_deref().unwrap_or_default()));
    let body = text::inert(body.trim());
    let options = [
        ("head", &*task.workspace.branch),
        ("base", &task.workspace.target),
        ("title", title),
        ("body", &body[..body.floor_char_boundary(60_000)]),
    ];
    let mut create = tokio::process::Command::new(gh);
    create.args(["pr", "create"]).args(options.map(|(name, value)| format!("--{name}={value}")));
    create.env_clear().envs(&job.environment.variables);
    create.current_dir(&root).env("GH_PROMPT_DISABLED", "1").stdin(Stdio::null()).kill_on_drop(true);
    let failed = |why: String| {
        Error::new(
            ErrorCode::Git,
            format!("{} was pushed, but `gh pr create` failed: {why}", task.workspace.branch),
            "Fix that, then approve again.",
        )
    };
    let output = tokio::select! {
        output = running_time::timeout(Duration::from_secs(120), create.output()) => output.ok_or_else(|| failed("it did not end in two minutes".into()))?,
        () = job.control.stopped() => return Err(jobs::stopped()),
    };
    let output = output.map_err(|cause| failed(cause.to_string()))?;
    // If there is one already, gh fails and gives its address.
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
    let address = said
        .split_whitespace()
        .find(|word| word.starts_with("http") && word.contains("/pull/"))
        .map(str::to_owned);
    address.ok_or_else(|| failed(said))
}
