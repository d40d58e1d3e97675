//! Makes real commits of a stack that has passed: with the user's hooks, name and signature.

use coppice_core::commit_message::Work;
use coppice_core::{Error, ErrorCode, Result};

use super::car::Car;
use super::stack::Placed;
use crate::engine::explain;
use crate::jobs::Job;
use crate::verify::message::Account;
use crate::workspace::Scratch;

/// Returns the commit that each car ends in, or else which car could not be committed, and why.
pub async fn make(
    job: &Job<'_>,
    tip: &str,
    placed: &[Placed],
) -> std::result::Result<Vec<String>, (usize, Error)> {
    let scratch = Scratch::for_landing(job).await;
    let mut commits: Vec<String> = Vec::new();
    let mut is_fresh = true;
    while let Some(next) = placed.get(commits.len()) {
        let onto = commits.last().map_or(tip, String::as_str);
        match Box::pin(commit(job, &scratch, onto, next, is_fresh)).await {
            Ok(commit) => {
                is_fresh &= commit == onto;
                commits.push(commit);
            }
            Err(error) if is_fresh => return Err((commits.len(), error)),
            // Its hooks may need its own setup, or have met what an earlier car's hooks left.
            Err(_) => is_fresh = true,
        }
    }
    Ok(commits)
}

/// With `is_fresh`, the scratch worktree is cleaned and set up first.
async fn commit(
    lead: &Job<'_>,
    scratch: &Scratch<'_>,
    onto: &str,
    placed: &Placed,
    is_fresh: bool,
) -> Result<String> {
    let Placed { car, layer } = placed.clone();
    if layer.commit == layer.onto {
        return Ok(onto.into());
    }
    let job = Job::begin(lead.engine, &car.task).await?;
    let account = Account::by(job.engine, &car.task).await?;
    let messages = messages(&job, &account, &car).await?;
    if is_fresh {
        scratch.renew(onto).await?;
    }
    let how = (onto.to_owned(), car.submission.head.clone(), layer.unmarked.clone(), car.method());
    let worktree = scratch.worktree.clone();
    let is_staged = job.git(move || worktree.bring_onto(&how.0, &how.1, &how.2, how.3)).await?;
    if is_fresh && scratch.git(|_, scratch| Ok(scratch.hooks()?.may_run_on_commit())).await? {
        scratch.ready_for_hooks().await?;
    }
    let name = car.task.name.clone();
    let commit = job.with_hooks(&scratch.worktree, move |scratch| {
        if is_staged {
            scratch.commit(&messages, &layer.unmarked, &layer.tree)?;
        } else if layer.tree != layer.unmarked {
            scratch.lay_out(&layer.tree)?;
            scratch.amend()?;
        }
        let mut altered = scratch.committed_since(&layer.tree)?;
        if altered.len() > 1 {
            altered.retain(|path| Some(path.as_str()) != car.plan_to_mark().map(|plan| plan.file));
        }
        Ok((scratch.head()?, altered))
    });
    let (commit, altered) = commit.await?.map_err(explain)?;
    if altered.is_empty() {
        return Ok(commit);
    }
    Err(Error::new(
        ErrorCode::Git,
        format!("A commit hook changed {}, so the result is not what you reviewed", altered.join(", ")),
        format!(
            "Have its agent make that change: `coppice request-changes {name} 'Run the commit hooks on your files'`."
        ),
    ))
}

/// The messages to offer the hooks, the best first.
async fn messages(job: &Job<'_>, account: &Account, car: &Car) -> Result<Vec<String>> {
    let work = account.work();
    if car.reverts() {
        let landed = car.task.phase().landed().unwrap_or_default();
        let before = job.engine.store.read().await?.onto_for(car.id(), landed).await?.unwrap_or_default();
        let subject = format!("Revert \"{}\"", car.task.title);
        return Ok(Work { closes: None, ..work }.messages_saying(
            &subject,
            &format!("This undoes {before:.10}..{landed:.10}."),
            car.submission.message.as_deref(),
        ));
    }
    Ok(match car.own_message() {
        Some(own) => vec![work.signed(own)],
        None => car.submission.message.iter().cloned().chain(work.messages()).collect(),
    })
}
