//! Acts on what an open pull request shows. Failed CI, conflicts and the reviews of people with write access go back
//! to the task's agent. Any other comment goes to the inbox.

use coppice_core::pull_request::Site;
use coppice_core::task::{Cause, Event};
use coppice_core::{Error, ErrorCode, InboxKind, Result, State, text};

use super::outcomes;
use super::pull_request::remote_of;
use crate::engine::Engine;
use crate::forge::{Checks, Comment, PullRequest, Tool};
use crate::store::{ProjectRow, TaskRow};

const LONGEST_COMMENT: usize = 20_000;
const LONGEST_ITEM: usize = 60_000;

/// From the remote that is the pull request's repository. With a fork, that is not the one that is pushed to.
pub async fn fetch_target(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    site: &Site,
) -> Result<String> {
    let repo = project.repo();
    let site = site.clone();
    let usual = remote_of(task);
    let target = task.workspace.target.clone();
    let fetch = move || {
        let is_it =
            |address: &str| Site::of_remote(address).is_some_and(|found| found.is_same_repository(&site));
        let remote = repo.remotes()?.into_iter().find(|remote| is_it(&remote.address));
        repo.fetch_target(&remote.map_or(usual, |remote| remote.name), &target)
    };
    let gone = || {
        Error::new(
            ErrorCode::NotFound,
            format!("The remote has no branch {}", task.workspace.target),
            "Create it again.",
        )
    };
    engine.git_for(task, fetch).await?.ok_or_else(gone)
}

fn quote(comment: &Comment) -> String {
    let place = comment
        .place
        .as_ref()
        .map(|place| format!(", on {}", text::one_line(place, 300)))
        .unwrap_or_default();
    format!(
        "{} wrote{place}:\n\n{}",
        text::one_line(&comment.author, 100),
        text::quote(&text::ends(&comment.text, LONGEST_COMMENT))
    )
}

pub async fn act_on(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    tool: &Tool<'_>,
    site: &Site,
    request: &PullRequest,
) -> Result<()> {
    let heard = &task.composition.pull_request;
    let fresh = request.comments.iter().filter(|comment| !heard.comments.contains(&comment.id));
    let (reviews, others): (Vec<_>, Vec<_>) = fresh.partition(|comment| comment.is_writers_review);
    if task.state() != State::Closed && !others.is_empty() {
        show(engine, task, &others).await?;
    }
    // While it is at work on the last news, any more waits.
    if task.state() != State::Proposed {
        return Ok(());
    }
    let head = Some(request.head.clone());
    let has_failed = matches!(request.checks, Checks::Failed(_)) && heard.failure != head;
    let conflicts = request.conflicts && heard.conflict != head;
    if !has_failed && !conflicts && reviews.is_empty() {
        return merge_when_ready(engine, task, tool, site, request).await;
    }

    let (mut news, mut parts) = (Vec::new(), Vec::new());
    parts.extend(catch_up(engine, project, task).await?);
    if has_failed {
        news.push("failed CI");
        parts.push(format!("CI failed:\n\n{}", text::quote(&tool.failures(site, &request.checks).await?)));
    }
    if !reviews.is_empty() {
        news.push("review comments");
        parts.push("These comments are by people with write access. Make the changes that they ask for, or say in your summary why not.".into());
        parts.extend(reviews.iter().map(|comment| quote(comment)));
    }
    if conflicts {
        let tip = fetch_target(engine, project, task, site).await?;
        news.push("a conflict with its target");
        parts.push(format!(
            "It conflicts with its target. {}",
            outcomes::bring_in(engine, task, &task.workspace.target, &tip).await
        ));
    }
    let message = format!(
        "Your work is in a pull request, which needs more.\n\n{}\n\nDo not push, and do not rewrite your commits. Finish again as before; I approve the result before it is pushed.",
        parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")
    );
    let cause = Cause::PullRequestNeedsWork { news: news.join(" and ") };
    let mut tx = engine.store.write().await?;
    let mut now = tx.task(&task.id).await?;
    if now.life == task.life && tx.advance(&mut now, Event::ReworkWanted { cause, message }).await? {
        let heard = &mut now.composition.pull_request;
        heard.comments.extend(reviews.iter().map(|comment| comment.id.clone()));
        if has_failed {
            heard.failure.clone_from(&head);
        }
        if conflicts {
            heard.conflict = head;
        }
        tx.save(&mut now).await?;
    }
    tx.commit().await
}

/// Brings in what others have pushed to its branch, since the news is about that. Returns what to tell its agent.
async fn catch_up(engine: &Engine, project: &ProjectRow, task: &TaskRow) -> Result<Option<String>> {
    let repo = project.repo();
    let own = task.clone();
    let catch_up = move || {
        let worktree = own.tree();
        Ok(match repo.pushed_tip(&remote_of(&own), &own.workspace.branch)? {
            Some(theirs) if worktree.path.exists() && !repo.contains(&worktree.head()?, &theirs)? => {
                worktree.fast_forward(&theirs)?
            }
            _ => false,
        })
    };
    let has_moved = engine.git_for(task, catch_up).await?;
    Ok(has_moved
        .then(|| "Someone else has pushed to your branch, and your worktree now has their commits.".into()))
}

async fn show(engine: &Engine, task: &TaskRow, comments: &[&Comment]) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    let open = tx.open_items(&task.id).await?.into_iter().find(|item| item.kind == InboxKind::Comment);
    let earlier = open
        .map_or("Its pull request has comments. They are other people's words.\n".into(), |item| item.text);
    // Those that do not fit come once this item is closed.
    let mut text = earlier.clone();
    for comment in comments {
        if text.len() < LONGEST_ITEM {
            text += &format!("\n{}", quote(comment));
            task.composition.pull_request.comments.push(comment.id.clone());
        }
    }
    if text != earlier {
        // An item never changes, so that the human sends the agent only what they have read.
        tx.clear(&task, |kind| kind == InboxKind::Comment).await?;
        tx.raise(&task, InboxKind::Comment, &text).await?;
        tx.save(&mut task).await?;
    }
    tx.commit().await
}

/// A forge merges at once what has no checks yet, so this waits for them to begin.
async fn merge_when_ready(
    engine: &Engine,
    task: &TaskRow,
    tool: &Tool<'_>,
    site: &Site,
    request: &PullRequest,
) -> Result<()> {
    let pushed =
        engine.store.read().await?.submission(&task.id, task.submission).await?.unwrap_or_default().head;
    let is_due = task.settings.auto_merge == Some(true)
        && !request.is_draft
        && matches!(request.checks, Checks::Running | Checks::Passed)
        && request.head == pushed
        && task.composition.pull_request.auto_merge.as_ref() != Some(&pushed);
    if !is_due {
        return Ok(());
    }
    let refusal = tool.auto_merge(site, request).await.err();
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    task.composition.pull_request.auto_merge = Some(pushed);
    tx.save(&mut task).await?;
    if let Some(error) = refusal {
        let text = format!(
            "Auto-merge could not be turned on for its pull request, so merge it yourself. {}",
            error.message
        );
        tx.raise(&task, InboxKind::Notice, &text).await?;
    }
    tx.commit().await
}
