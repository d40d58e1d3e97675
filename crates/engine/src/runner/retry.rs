//! Gives a task that is resumed in its own worktree today's settings and, after a failure, today's target.

use coppice_core::{Purpose, Result, Sender};
use coppice_git::Conflicts;

use crate::engine::Engine;
use crate::project::refresh;
use crate::store::{ProjectRow, Retry, TaskRow};
use crate::support::OrWarn;

enum Target {
    Unmoved,
    /// It had no commits of its own.
    Taken,
    Merged(Conflicts),
    /// Its uncommitted changes are in the way.
    Ahead,
}

pub async fn bring_up_to_date(engine: &Engine, project: &ProjectRow, task: TaskRow) -> Result<TaskRow> {
    let Some(retry) = task.composition.retry else { return Ok(task) };
    let Some(tip) = refresh::tip_of(engine, project, &task).await? else { return Ok(task) };
    let settings = refresh::settings_at(engine, project, &task, &tip).await;
    let follows_target = task.composition.purpose == Purpose::Work
        && task.composition.from.is_none()
        && !task.composition.is_read_only();
    let target = match retry == Retry::AfterFailure && follows_target {
        true => take_target(engine, project, &task, &tip)
            .await
            .or_warn("bring a target into a worktree")
            .unwrap_or(Target::Ahead),
        false => Target::Unmoved,
    };

    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    let mut news: Vec<_> = describe(&target, &task.workspace.target).into_iter().collect();
    if let Some(setup) =
        settings.setup.as_ref().filter(|_| settings.setup != task.settings.setup || !news.is_empty())
    {
        news.push(format!(
            "If the worktree needs setting up again, the project's command for that is `{setup}`."
        ));
    }
    if settings.check != task.settings.check {
        news.push(settings.check.as_ref().map_or("The project no longer has a check.".into(), |check| {
            format!("The check is now `{check}`.")
        }));
    }
    if !news.is_empty() {
        tx.post(&task, Sender::Coppice, &format!("{} Carry on with your task.", news.join(" "))).await?;
    }
    if matches!(target, Target::Taken) {
        task.workspace.base = Some(tip);
    }
    task.settings.0 = settings;
    task.composition.retry = None;
    tx.save(&mut task).await?;
    tx.commit().await.map(|()| task)
}

async fn take_target(engine: &Engine, project: &ProjectRow, task: &TaskRow, tip: &str) -> Result<Target> {
    let repo = project.repo();
    let worktree = task.tree();
    let tip = tip.to_owned();
    let take = move || {
        Ok(if worktree.merging()?.is_some() || repo.contains(&worktree.head()?, &tip)? {
            Target::Unmoved
        } else if worktree.fast_forward(&tip)? {
            Target::Taken
        } else if worktree.uncommitted()?.is_empty() {
            Target::Merged(worktree.begin_merge(&tip)?)
        } else {
            Target::Ahead
        })
    };
    engine.git_for(task, take).await
}

fn describe(outcome: &Target, target: &str) -> Option<String> {
    Some(match outcome {
        Target::Unmoved => return None,
        Target::Merged(Conflicts { marked, unmarked }) if !marked.is_empty() || !unmarked.is_empty() => {
            format!(
                "{target} has moved, and a merge of it has been started in your worktree. Resolve the conflicts in {}. Coppice will commit.",
                [&marked[..], unmarked].concat().join(", ")
            )
        }
        Target::Taken | Target::Merged(_) => {
            format!("{target} has moved, and has been merged into your worktree.")
        }
        Target::Ahead => {
            format!("{target} has moved. Commit your work, and merge {target} into your branch.")
        }
    })
}
