//! Follows open pull requests. It asks a forge about all of a repository's at once, and only while there are any.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use coppice_core::pull_request::Site;
use coppice_core::task::Event;
use coppice_core::{Error, ErrorCode, Forge, InboxKind, ProjectId, Result};
use tokio::time::Instant;

use super::{pull_request, rework};
use crate::agents::limits::is_rate_limit;
use crate::engine::Engine;
use crate::environment::stored;
use crate::forge::{Standing, Tool};
use crate::store::{ProjectRow, TaskRow};
use crate::support::{OrWarn, catching};

const CUT_OFF: &str =
    "Coppice cannot follow your pull requests just now. It keeps trying, and nothing is lost.";
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

type Group = (ProjectId, Forge, Site);

/// After a rate limit: when to ask again, and how long the last wait was.
type Pauses = HashMap<Group, (Instant, Duration)>;

pub async fn follow_pull_requests(engine: Arc<Engine>) {
    let mut pauses = Pauses::new();
    loop {
        let interval =
            Duration::from_secs(engine.config().map_or(60, |config| config.pull_request_poll_s.get().into()));
        match catching(Box::pin(look(&engine, interval, &mut pauses))).await.or_warn("follow pull requests") {
            Some(false) => engine.proposed.notified().await,
            _ => tokio::time::sleep(interval).await,
        }
    }
}

/// False if there are none.
async fn look(engine: &Engine, interval: Duration, pauses: &mut Pauses) -> Result<bool> {
    let tasks = engine.store.read().await?.with_pull_requests().await?;
    let mut groups = HashMap::<Group, Vec<_>>::new();
    for task in tasks {
        if let Some((forge, site, number)) =
            task.life.open_proposal().and_then(|proposal| Site::of_page(&proposal.address))
        {
            groups.entry((task.project.clone(), forge, site)).or_default().push((number, task));
        }
    }
    for (group, tasks) in &groups {
        if pauses.get(group).is_some_and(|(until, _)| *until > Instant::now()) {
            continue;
        }
        match Box::pin(look_at(engine, group, tasks)).await {
            Err(error) if is_rate_limit(&error.message) => {
                let wait = (pauses.get(group).map_or(interval, |(_, last)| *last) * 2).min(LONGEST_PAUSE);
                tracing::info!(
                    "{} limits requests, so it is left alone for {} s",
                    group.2.host,
                    wait.as_secs()
                );
                pauses.insert(group.clone(), (Instant::now() + wait, wait));
            }
            outcome => {
                pauses.remove(group);
                tell_once(engine, tasks, outcome.err()).await?;
            }
        }
    }
    Ok(!groups.is_empty())
}

async fn look_at(engine: &Engine, (project, forge, site): &Group, tasks: &[(u64, TaskRow)]) -> Result<()> {
    let project = engine.store.read().await?.project(project).await?;
    // The newest task that is still open has the freshest sign-in.
    let freshest = tasks
        .iter()
        .map(|(_, task)| task)
        .max_by_key(|task| (task.phase().unclosed() == task.phase(), task.created_at));
    let Some(freshest) = freshest else { return Ok(()) };
    let environment = stored::load(&engine.home, freshest)?;
    let tool = Tool::find(*forge, &environment, &project.repo().root)?;
    let numbers: Vec<_> = tasks.iter().map(|(number, _)| *number).collect();
    let mut found = tool.look(site, &numbers).await?;
    let mut trouble = Ok(());
    for (number, task) in tasks {
        let outcome = match found.remove(number) {
            None => Err(Error::new(
                ErrorCode::NotFound,
                format!("It does not show number {number}"),
                "Check that you may read it.",
            )),
            Some(request) => match &request.standing {
                Standing::Merged(commit) => merged(engine, &project, task, site, commit.clone()).await,
                Standing::Closed => declined(engine, task).await,
                Standing::Open => {
                    Box::pin(rework::act_on(engine, &project, task, &tool, site, &request)).await
                }
            },
        };
        trouble = trouble.and(outcome);
    }
    trouble
}

/// What comes after the task starts from the fetched target, so that is fetched first.
async fn merged(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    site: &Site,
    commit: Option<String>,
) -> Result<()> {
    let tip = rework::fetch_target(engine, project, task, site).await?;
    let commit = commit.unwrap_or(tip.clone());
    let repo = project.repo();
    let wanted = commit.clone();
    // A forge may say that it has merged a moment before it serves the commit. It may also have merged elsewhere.
    if !engine.git(move || Ok(repo.contains(&tip, &wanted).unwrap_or(false))).await? {
        let message = format!(
            "The pull request of {} was merged as {commit:.10}, which {} there does not have",
            task.name, task.workspace.target
        );
        return Err(Error::new(ErrorCode::Git, message, "It counts as landed once it does."));
    }
    pull_request::record_merged(engine, project, task, &commit).await
}

async fn declined(engine: &Engine, task: &TaskRow) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let mut now = tx.task(&task.id).await?;
    if now.life.open_proposal() == task.life.open_proposal() {
        tx.advance(&mut now, Event::Declined).await?;
    }
    tx.commit().await
}

/// Says that a repository's pull requests cannot be followed, or takes that back.
async fn tell_once(engine: &Engine, tasks: &[(u64, TaskRow)], trouble: Option<Error>) -> Result<()> {
    let told: Vec<_> =
        tasks.iter().map(|(_, task)| task).filter(|task| task.composition.pull_request.is_cut_off).collect();
    if trouble.is_some() != told.is_empty() {
        return Ok(());
    }
    let mut tx = engine.store.write().await?;
    for task in told {
        let mut task = tx.task(&task.id).await?;
        task.composition.pull_request.is_cut_off = false;
        tx.save(&mut task).await?;
        if tx.open_items(&task.id).await?.iter().any(|item| item.text.starts_with(CUT_OFF)) {
            tx.clear(&task, |kind| kind == InboxKind::Notice).await?;
        }
    }
    if let Some((error, (_, task))) = trouble.zip(tasks.last()) {
        let mut task = tx.task(&task.id).await?;
        task.composition.pull_request.is_cut_off = true;
        tx.save(&mut task).await?;
        tx.raise(&task, InboxKind::Notice, &format!("{CUT_OFF}\n\n{}", error.sentence())).await?;
    }
    tx.commit().await
}
