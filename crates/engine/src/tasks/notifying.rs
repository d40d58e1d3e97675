//! Runs the user's `notify` command when something newly needs them.

use std::collections::HashSet;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use coppice_core::{InboxKind, Result, State, TaskId, text};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::view;
use crate::engine::Engine;
use crate::store::now;
use crate::support::OrWarn;

/// What comes within this time is told together, and what is dealt with in it is not told.
const GATHER: Duration = Duration::from_secs(3);
const TIME_LIMIT: Duration = Duration::from_secs(30);
const MOST_LINES: usize = 5;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Item(i64),
    /// A task, and when it came to review.
    Review(TaskId, i64),
}

struct Need {
    key: Key,
    task: TaskId,
    since: i64,
    line: String,
}

pub async fn follow(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    // What waited before there was a command to run is not news.
    let mut since = engine.started_at;
    let mut told = HashSet::new();
    let mut last_failure = None;
    loop {
        commits.next().await;
        let woke = now();
        tokio::time::sleep(GATHER).await;
        commits.catch_up();
        let command =
            engine.config().ok().and_then(|config| config.notify).filter(|command| !command.0.is_empty());
        let Some(command) = command else {
            since = woke;
            continue;
        };
        let Some(mut needs) = needs(&engine).await.or_warn("find what needs the human") else { continue };
        let before = std::mem::replace(&mut told, needs.iter().map(|need| need.key.clone()).collect());
        needs.retain(|need| need.since >= since && !before.contains(&need.key));
        let Some(first) = needs.first() else { continue };
        let failure = run(&command.0, &needs).await.err();
        if let Some(why) = failure.as_ref().filter(|_| failure != last_failure) {
            complain(&engine, &first.task, why).await.or_warn("say that the notify command failed");
        }
        last_failure = failure;
    }
}

async fn needs(engine: &Engine) -> Result<Vec<Need>> {
    let mut db = engine.store.read().await?;
    let mut needs = Vec::new();
    for project in db.projects().await? {
        let tasks = db.recent_tasks(&project.id, 0).await?;
        // It starts with a bracket, so that no program takes it for an option or for a file's name.
        let line = |title: &str, what: &str| {
            text::one_line(&format!("[{}] {}: {what}", project.name(), text::one_line(title, 80)), 300)
        };
        for item in view::inbox(db.inbox(&project.id).await?, &tasks) {
            let task = tasks.iter().find(|task| task.id == item.task);
            if let Some(task) = task.filter(|_| !item.for_parent && item.kind != InboxKind::Notice) {
                let line = line(&task.title, &item.text);
                needs.push(Need { key: Key::Item(item.id), task: item.task, since: item.created_at, line });
            }
        }
        for task in tasks.iter().filter(|task| task.state() == State::Review) {
            let since = task.life.since;
            let line = line(&task.title, "ready for review");
            needs.push(Need { key: Key::Review(task.id.clone(), since), task: task.id.clone(), since, line });
        }
    }
    Ok(needs)
}

async fn run(command: &[String], needs: &[Need]) -> std::result::Result<(), String> {
    // No agent's words are in the title, so it may be part of a longer word.
    let title = match needs.len() {
        1 => "Coppice needs you".to_owned(),
        count => format!("Coppice needs you for {count} things"),
    };
    let mut lines: Vec<_> = needs.iter().take(MOST_LINES).map(|need| need.line.clone()).collect();
    lines.extend((needs.len() > MOST_LINES).then(|| format!("and {} more", needs.len() - MOST_LINES)));
    let message = lines.join("\n");
    let fill =
        |word: &String| if word == "{text}" { message.clone() } else { word.replace("{title}", &title) };
    let attempt = async {
        let mut child = Command::new(&command[0])
            .args(command[1..].iter().map(fill))
            .envs([("COPPICE_TITLE", &title), ("COPPICE_TEXT", &message)])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        if let Some(mut input) = child.stdin.take() {
            // It fails only if the command has no use for its input.
            input.write_all(message.as_bytes()).await.ok();
        }
        child.wait_with_output().await
    };
    match tokio::time::timeout(TIME_LIMIT, attempt).await {
        Ok(Ok(output)) if output.status.success() => Ok(()),
        Ok(Ok(output)) => Err(format!(
            "{}. {}",
            output.status,
            text::one_line(&String::from_utf8_lossy(&output.stderr), 300)
        )),
        Ok(Err(cause)) => Err(format!("{}: {cause}.", command[0])),
        Err(_) => Err("it did not end within 30 s.".into()),
    }
}

async fn complain(engine: &Engine, task: &TaskId, why: &str) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let task = tx.task(task).await?;
    let notice = format!("Your `notify` command failed: {} Correct it in Settings.", why.trim_end());
    tx.raise(&task, InboxKind::Notice, &notice).await?;
    tx.commit().await
}
