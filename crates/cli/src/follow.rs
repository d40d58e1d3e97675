//! Waits for tasks to stop being busy, and can show their progress meanwhile.

use std::collections::HashMap;
use std::io::{IsTerminal, Write};
use std::time::Duration;

use coppice_api::calls::{GetOverview, LookAgain};
use coppice_api::{Error, ErrorCode, Result, Task};
use coppice_core::{InboxKind, State};

use crate::{App, keys, show};

const PAUSE_FOR_EACH_QUEUED: Duration = Duration::from_millis(5);
const PAUSE_FOR_EACH_TASK: Duration = Duration::from_millis(1);
const LONGEST_LIVE_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Returns the `wanted` tasks once `is_awaited` holds for none of them, and no pipeline of theirs goes on.
pub async fn until_settled(
    app: &App,
    wanted: impl Fn(&Task, &[Task]) -> bool,
    is_awaited: impl Fn(&Task) -> bool,
    live: bool,
) -> Result<Vec<Task>> {
    let mut changes = app.client.follow().await?;
    let mut progress = Progress {
        shown: HashMap::new(),
        has_footer: std::io::stdout().is_terminal() && live && !app.out.json,
    };
    let mut has_looked_again = false;
    loop {
        let overview = app.client.call_again(GetOverview::RECENT).await?;
        let tasks: Vec<_> =
            overview.tasks.iter().filter(|task| wanted(task, &overview.tasks)).cloned().collect();
        if live {
            progress.show(app, &tasks);
        }
        let mut behind = overview.behind_interviews();
        // A person who watches is the one who has to review. A script waits for them.
        if live && keys::is_attended(app) {
            behind.extend(overview.behind_reviews());
        }
        // A coordinator stays at work while its children wait for their answers.
        let waits_for_human = |task: &Task| {
            behind.contains(&task.id)
                || (task.slots.is_some()
                    && tasks.iter().any(|child| {
                        child.state == State::Interviewing && child.parent.as_ref() == Some(&task.id)
                    }))
        };
        let awaited: Vec<_> =
            tasks.iter().filter(|task| is_awaited(task) && !waits_for_human(task)).collect();
        let goes_on = tasks.iter().any(|task| overview.goes_on_after(task));
        if awaited.is_empty() && !goes_on {
            return Ok(tasks);
        }
        // Nothing would ever happen, and the cause is an error.
        let stalled = overview.inbox.iter().find(|item| {
            (item.kind == InboxKind::Paused || item.kind == InboxKind::Held)
                && awaited.iter().any(|task| task.id == item.task && task.state != State::Landing)
        });
        if let Some(item) = stalled.filter(|_| {
            awaited
                .iter()
                .all(|task| task.state == State::Queued || (task.state == State::Checking && task.blocked))
        }) {
            return Err(Error::new(
                ErrorCode::WrongState,
                &item.text,
                format!("Fix the cause, then run `coppice answer {} 1`.", item.id),
            ));
        }
        // What is queued behind a held approval waits as long as that does.
        let is_stuck = |task: &&Task| {
            task.blocked
                || (task.state == State::Queued
                    && task.after.iter().any(|id| awaited.iter().any(|other| other.id == *id)))
        };
        let held = awaited.iter().find(|task| task.state == State::Landing && task.blocked);
        if let Some(held) = held.filter(|_| !goes_on && awaited.iter().all(is_stuck)) {
            // The human may have cleared the way a moment ago.
            if !std::mem::replace(&mut has_looked_again, true) {
                app.client.call_again(LookAgain {}).await?;
                continue;
            }
            let message =
                format!("{} has not landed. {}", held.name, held.reason.as_deref().unwrap_or_default());
            return Err(Error::new(
                ErrorCode::WrongState,
                message,
                "The approval is kept. `coppice stop ID` withdraws it.",
            ));
        }
        if let Some(first) = awaited.first().filter(|_| !goes_on && awaited.iter().all(|task| task.blocked)) {
            let message =
                format!("{} cannot start: {}", first.name, first.reason.as_deref().unwrap_or_default());
            return Err(Error::new(
                ErrorCode::WrongState,
                message,
                "Resume that task, or stop the ones that come after it.",
            ));
        }
        // Each look costs as much as the project is large, and a queue is not about to end.
        let queued = awaited.iter().filter(|task| task.state == State::Queued).count() as u32;
        if queued > 0 {
            let pause = PAUSE_FOR_EACH_QUEUED * queued + PAUSE_FOR_EACH_TASK * overview.tasks.len() as u32;
            tokio::time::sleep(pause.min(if live { LONGEST_LIVE_PAUSE } else { LONGEST_PAUSE })).await;
        }
        changes.next().await?;
    }
}

pub async fn tasks(app: &App, tasks: &[Task]) -> Result<Vec<Task>> {
    let wanted = |task: &Task, _: &[Task]| {
        tasks.iter().any(|given| given.id == task.id || Some(&given.id) == task.parent.as_ref())
    };
    let settled = until_settled(app, wanted, |task| task.state.is_busy(), true).await?;
    app.out.say(&(show::tally(settled.iter()) + &show::next_step(&settled)));
    Ok(settled)
}

struct Progress {
    shown: HashMap<String, String>,
    has_footer: bool,
}

impl Progress {
    fn show(&mut self, app: &App, tasks: &[Task]) {
        self.footer("");
        for task in tasks {
            // Moments on the way to something else would only be noise.
            let status = show::status(task);
            let is_passing =
                task.state == State::Queued || matches!(&*status, "starting" | "checking" | "landing");
            if !is_passing && self.shown.insert(task.id.0.clone(), status.clone()) != Some(status) {
                app.out.say(&show::line(task));
            }
        }
        self.footer(&show::tally(tasks.iter()));
    }

    fn footer(&self, text: &str) {
        if self.has_footer {
            let _ = write!(std::io::stdout(), "\r\x1b[K{text}").and_then(|()| std::io::stdout().flush());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.footer("");
    }
}
