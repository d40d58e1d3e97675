//! Tasks and messages in words.

use std::collections::{BTreeMap, HashSet};

use anstyle::Style;
use coppice_api::{Message, RunProgress, Slots, Task, Train, Usage};
use coppice_core::evidence::Evidence;
use coppice_core::gate::Verdict;
use coppice_core::{Activity, Grade, NewTests, OldTests, Purpose, Receipt, State, TaskId, text};

use crate::output::*;

/// A shape as well as a colour, so that it reads without either.
fn mark(task: &Task) -> (&'static str, Style) {
    match (task.state, task.activity) {
        (State::Interviewing, _) | (State::Running, Some(Activity::Question | Activity::Permission)) => {
            ("?", YELLOW)
        }
        (State::Running, Some(Activity::RateLimited)) => ("!", YELLOW),
        (State::Checking | State::Landing, _) if task.blocked => ("!", YELLOW),
        (State::Queued, _) if task.sent_back.is_some() => ("↩", YELLOW),
        (State::Running | State::Checking | State::Landing, _) => ("●", BLUE),
        (State::Queued, _) => ("○", DIM),
        (State::Review | State::Proposed, _) => ("◆", MAGENTA),
        (State::Landed | State::Done, _) => ("✓", GREEN),
        (State::Failed, _) => ("✗", RED),
        (State::Stopped | State::Closed, _) => ("■", DIM),
    }
}

pub fn status(task: &Task) -> String {
    if task.state == State::Landed && task.reverted.is_some() {
        return "reverted".into();
    }
    if task.state == State::Interviewing {
        return "asked".into();
    }
    if task.state == State::Checking && task.blocked {
        return "blocked".into();
    }
    if task.state == State::Running
        && task.interview
        && !matches!(task.activity, Some(Activity::Permission | Activity::RateLimited))
    {
        return "interview".into();
    }
    if task.state == State::Running && task.activity == Some(Activity::Parked) {
        return "idle".into();
    }
    task.activity
        .filter(|_| task.state == State::Running)
        .map_or(task.state.to_string(), |activity| activity.to_string())
}

/// One line: its status, id, title, and what most needs saying about it.
pub fn line(task: &Task) -> String {
    let (mark, style) = mark(task);
    let stat = task
        .submission
        .as_ref()
        .filter(|_| !matches!(task.state, State::Queued | State::Running))
        .map(|submission| submission.stat);
    let quiet = task
        .active_at
        .filter(|_| task.state == State::Running)
        .map(seconds_since)
        .filter(|seconds| *seconds >= 10);
    let notes = [
        task.flag.as_ref().map(|_| "UNAPPROVED COMMITS ON THE TARGET".into()),
        task.slots.map(slots),
        (task.activity == Some(Activity::Parked))
            .then(|| "its agent was ended, and a message resumes it".into()),
        task.verdict.as_ref().filter(|verdict| verdict.passes()).map(grade),
        task.attempt.filter(|attempt| *attempt > 1).map(|attempt| format!("attempt {attempt}")),
        stat.map(|stat| format!("+{} −{}", stat.additions, stat.deletions)),
        task.evidence.as_ref().filter(|_| task.state == State::Review).and_then(evidence).map(str::to_owned),
        task.usage.cost_usd.map(dollars),
        quiet.map(|seconds| format!("quiet for {}", span(seconds))),
        task.sent_back.as_ref().map(|why| {
            format!(
                "{}: {}",
                if task.state == State::Review { "came back" } else { "sent back" },
                headline(why, 100)
            )
        }),
        task.reason.as_ref().map(|reason| headline(reason, 100)),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let head = format!(
        "{} {}  {}",
        paint(style, format!("{mark} {:<10}", status(task))),
        paint(DIM, &task.id),
        text::one_line(&task.title, 60)
    );
    if notes.is_empty() { head } else { format!("{head}  {}", paint(DIM, notes)) }
}

fn evidence(evidence: &Evidence) -> Option<&'static str> {
    match (evidence.old_tests, evidence.new_tests) {
        (OldTests::Fail, _) => Some("OLD TESTS FAIL"),
        (_, NewTests::FailWithoutChange) => Some("red, then green"),
        (_, NewTests::PassWithoutChange) => Some("its tests pass without it"),
        _ => None,
    }
}

/// What the human can do about tasks that have come to rest, as a further line.
pub fn next_step(tasks: &[Task]) -> String {
    let has = |state: State| tasks.iter().any(|task| task.state == state);
    let step = if has(State::Interviewing) {
        "`coppice answer` takes you through their questions."
    } else if has(State::Review) && has(State::Queued) {
        "The queued tasks are waiting for your approvals. Run `coppice review`."
    } else {
        return String::new();
    };
    format!("\n{}", paint(DIM, step))
}

/// A reason in one line. What follows a colon and an empty line is a log, whose start says little.
pub fn headline(reason: &str, most: usize) -> String {
    text::one_line(reason.split(":\n\n").next().unwrap_or(reason), most)
}

pub fn train(train: &Train, tasks: &[Task]) -> String {
    let names = |ids: &[TaskId]| {
        let names: Vec<_> = ids
            .iter()
            .filter_map(|id| tasks.iter().find(|task| task.id == *id))
            .map(|task| task.name.as_str())
            .collect();
        text::one_line(&names.join(", "), 100)
    };
    let target = &train.target;
    let mut lines = Vec::new();
    if !train.tasks.is_empty() {
        lines.push(format!(
            "{}  {}",
            paint(BOLD, format!("Landing on {target}")),
            text::inert(&names(&train.tasks))
        ));
    }
    if let Some(check) = &train.check {
        let what = match check.tasks.len() {
            0 => format!("{target} by itself"),
            count if check.is_ahead => {
                format!("{} in review, ahead of your approval", text::count(count, "task"))
            }
            count if count == train.tasks.len() => {
                format!("{target} with {}", if count == 1 { "it" } else { "all of them" })
            }
            _ => format!("{target} with {}", names(&check.tasks)),
        };
        let command = text::one_line(&check.command, 60);
        lines.push(paint(
            DIM,
            format!("  `{command}` has run for {} on {what}", span(seconds_since(check.started_at))),
        ));
    }
    lines.join("\n")
}

pub fn lines(tasks: &[Task]) -> String {
    tasks.iter().map(|task| line(task) + "\n").collect()
}

pub fn slots(slots: Slots) -> String {
    let limit = slots.limit.map(|limit| format!(", max parallel {limit}")).unwrap_or_default();
    let used = format!("{} started{limit}", slots.used);
    if slots.paused { used + ", paused" } else { used }
}

/// Leaves out each failed step that its pipeline has gone on from.
pub fn outstanding<'a>(tasks: impl Iterator<Item = &'a Task>) -> Vec<&'a Task> {
    let mut tasks: Vec<_> = tasks.collect();
    let continued: HashSet<_> = tasks.iter().filter_map(|task| task.from.as_ref()).collect();
    tasks.retain(|task| {
        !(task.purpose == Purpose::Step && task.state == State::Failed && continued.contains(&task.id))
    });
    tasks
}

/// "41 queued · 1 working · 4 waiting for an answer · 3 in review".
pub fn tally<'a>(tasks: impl Iterator<Item = &'a Task>) -> String {
    let mut counts = BTreeMap::new();
    for task in outstanding(tasks).into_iter().filter(|task| task.state != State::Closed) {
        let (place, words) = match (task.state, task.activity) {
            (State::Running, Some(Activity::Question | Activity::Permission)) => {
                (1, "waiting for an answer".into())
            }
            (State::Running, Some(Activity::Idle | Activity::Parked)) => (2, "idle".into()),
            (State::Running, Some(Activity::RateLimited)) => (3, "paused by a limit".into()),
            (State::Running, _) => (0, "working".into()),
            (State::Review, _) => (0, "in review".into()),
            (State::Done, _) => (0, "with nothing to land".into()),
            (State::Landed, _) if task.reverted.is_some() => (1, "reverted".into()),
            (state, _) => (0, state.to_string()),
        };
        *counts.entry((task.state, place, words)).or_insert(0) += 1;
    }
    counts
        .into_iter()
        .map(|((_, _, words), count)| format!("{count} {words}"))
        .collect::<Vec<_>>()
        .join(" · ")
}

pub fn usage(usage: Usage) -> Option<String> {
    let tokens = usage
        .input_tokens
        .zip(usage.output_tokens)
        .map(|(input, output)| format!("{input} tokens in, {output} out"));
    tokens.into_iter().chain(usage.cost_usd.map(dollars)).reduce(|tokens, cost| format!("{tokens}, {cost}"))
}

/// What was used, and of how large a budget.
pub fn spend(used: Usage, budget_usd: Option<f64>) -> Option<String> {
    match budget_usd {
        Some(budget) => Some(format!("{} of {}", dollars(used.cost_usd.unwrap_or(0.0)), dollars(budget))),
        None => usage(used),
    }
}

pub fn grade(verdict: &Verdict) -> String {
    verdict.grade.to_string().to_uppercase()
        + &verdict.score.map(|score| format!(" {score:.2}")).unwrap_or_default()
}

pub fn verdict(verdict: &Verdict) -> String {
    let style = match verdict.grade {
        Grade::Valid => GREEN,
        Grade::Invalid => RED,
        Grade::Partial | Grade::Unknown => YELLOW,
    };
    paint(style, format!("{:<12}", grade(verdict)))
}

pub fn progress(run: &RunProgress) -> String {
    match (&run.result, &run.reason) {
        (Some(result), _) => format!("{}, as task {result}", run.state),
        (_, Some(reason)) => format!("{} at {}: {}", run.state, run.step, text::one_line(reason, 100)),
        _ => format!("{} {}", run.state, run.step),
    }
}

pub fn receipt(message: &Message) -> String {
    let style = if message.receipt == Receipt::Delivered { GREEN } else { YELLOW };
    let reason =
        message.reason.as_ref().map(|reason| format!(": {}", text::inert(reason))).unwrap_or_default();
    format!("Message {} is {}{reason}", message.id, paint(style, message.receipt))
}

pub fn seconds_since(time: i64) -> i64 {
    (coppice_api::now() - time).max(0) / 1000
}

pub fn span(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        _ => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
    }
}

fn dollars(cost: f64) -> String {
    if cost > 0.0 && cost < 0.005 { "under $0.01".into() } else { format!("${cost:.2}") }
}
