//! Goes through the agents' questions in a terminal, with each plan above its questions.

use std::collections::{BTreeSet, HashSet};

use coppice_api::calls::{AcceptRecommended, Answer, GetOverview, GetTask};
use coppice_api::{InboxItem, Result};
use coppice_core::{InboxKind, TaskId, questions, text};

use super::inbox;
use crate::output::{self, BOLD, DIM, GREEN, paint};
use crate::{App, keys};

const DIGITS: &str = "123456789";
/// Of a longer plan the rest is shown on request.
const PLAN_LINES: usize = 30;

enum Outcome {
    Answered,
    Skipped,
    Quit,
}

pub async fn run(app: &App) -> Result<()> {
    let mut changes = app.client.follow().await?;
    let mut skipped = HashSet::new();
    let mut current: Option<(TaskId, String)> = None;
    let mut has_said_waiting = false;
    loop {
        let overview = app.client.call_again(GetOverview::RECENT).await?;
        let is_open = |item: &&InboxItem| {
            item.kind == InboxKind::Question && !item.for_parent && !skipped.contains(&item.id)
        };
        let open: Vec<_> = overview.inbox.iter().filter(is_open).collect();
        let same_task = open.iter().find(|item| current.as_ref().is_some_and(|(task, _)| *task == item.task));
        let Some(item) = same_task.or(open.first()) else {
            let is_paused = |task: &coppice_api::Task| {
                overview
                    .batches
                    .iter()
                    .any(|batch| task.batch.as_ref() == Some(&batch.id) && batch.slots.paused)
            };
            let to_come = overview
                .tasks
                .iter()
                .filter(|task| task.interview && task.state.is_busy() && !is_paused(task))
                .count();
            if to_come == 0 {
                app.out.say(&closing(skipped.len(), overview.inbox.len()));
                return Ok(());
            }
            if !std::mem::replace(&mut has_said_waiting, true) {
                app.out.say(&paint(
                    DIM,
                    format!("Waiting for {}. Ctrl-C leaves.", text::count(to_come, "more interview")),
                ));
            }
            changes.next().await?;
            continue;
        };
        has_said_waiting = false;
        if same_task.is_none() {
            let detail = app.client.call_again(GetTask { task: item.task.0.clone() }).await?;
            let plan = detail.plan_text.unwrap_or(detail.prompt);
            app.out.say(&format!(
                "\n{}  {}",
                paint(BOLD, &detail.task.title),
                paint(DIM, format!("{} to go", text::count(open.len(), "question")))
            ));
            app.out.say(&quoted(&plan, PLAN_LINES));
            current = Some((item.task.clone(), plan));
        }
        let of_task: Vec<_> = open.iter().copied().filter(|other| other.task == item.task).collect();
        match ask(app, &of_task, current.as_ref().map_or("", |(_, plan)| plan), same_task.is_none()).await {
            Ok(Outcome::Answered) => {}
            Ok(Outcome::Skipped) => drop(skipped.insert(item.id)),
            Ok(Outcome::Quit) => return Ok(()),
            Err(error) => {
                output::complain(&error);
                skipped.insert(item.id);
            }
        }
    }
}

fn closing(skipped: usize, in_inbox: usize) -> String {
    match in_inbox {
        0 => "No question is left.".into(),
        count if skipped == 0 => {
            format!("No question is left. `coppice inbox` has {}.", text::count(count, "other item"))
        }
        _ => format!("You skipped {}. `coppice inbox` keeps them.", text::count(skipped, "question")),
    }
}

fn quoted(plan: &str, most: usize) -> String {
    let mut lines: Vec<_> =
        plan.trim().lines().take(most).map(|line| paint(DIM, format!("│ {line}"))).collect();
    let more = plan.trim().lines().count().saturating_sub(most);
    lines.extend((more > 0).then(|| paint(DIM, format!("│ … {}", text::count(more, "more line")))));
    lines.join("\n")
}

/// Asks the first of a task's `items`.
async fn ask(app: &App, items: &[&InboxItem], plan: &str, is_first: bool) -> Result<Outcome> {
    let item = items[0];
    let recommended: Vec<_> = items.iter().filter(|item| !item.recommended.is_empty()).collect();
    app.out.say(&format!("\n{}", inbox::body(item)));
    // One key accepts these too, so they must have been seen.
    for later in
        recommended.iter().filter(|later| later.id != item.id && (is_first || item.recommended.is_empty()))
    {
        app.out.say(&paint(
            DIM,
            format!(
                "  Then: {} (recommended: {})",
                text::one_line(&later.text, 200),
                later.recommended.join("; ")
            ),
        ));
    }
    let mut general = false;
    let mut ticked = BTreeSet::new();
    let answer = loop {
        let only_if = |is_offered: bool, keys: &'static str| if is_offered { keys } else { "" };
        let key = keys::choose(&[
            (&DIGITS[..item.options.len().min(DIGITS.len())], if item.multiple { "tick" } else { "choose" }),
            (only_if(!ticked.is_empty(), "\r"), "send"),
            (only_if(!recommended.is_empty() && !general, "r"), "all as recommended"),
            ("t", "type"),
            ("g", if general { "only for this plan" } else { "for the whole project" }),
            (only_if(plan.trim().lines().count() > PLAN_LINES, "p"), "plan"),
            ("s", "skip"),
            ("q", "quit"),
        ]);
        let ticked_labels = |ticked: &BTreeSet<usize>| {
            questions::several(ticked.iter().map(|index| item.options[*index].as_str()))
        };
        match (key, DIGITS.find(key)) {
            (_, Some(index)) if !item.multiple => break item.options[index].clone(),
            (_, Some(index)) => {
                if !ticked.remove(&index) {
                    ticked.insert(index);
                }
                app.out.say(&format!("  Ticked: {}", text::inert(&ticked_labels(&ticked))));
            }
            ('\r', _) => break ticked_labels(&ticked),
            ('r', _) => {
                let answered = app
                    .client
                    .call(AcceptRecommended { items: recommended.iter().map(|item| item.id).collect() })
                    .await?;
                app.out.say(&paint(
                    GREEN,
                    format!("✓ {}, as recommended", text::count(answered.len(), "answer")),
                ));
                return Ok(Outcome::Answered);
            }
            ('t', _) if let Some(typed) = keys::line("Your answer:") => break typed,
            ('t', _) => {}
            ('g', _) => general = !general,
            ('p', _) => app.out.say(&quoted(plan, usize::MAX)),
            ('s', _) => return Ok(Outcome::Skipped),
            _ => return Ok(Outcome::Quit),
        }
    };
    app.client.call(Answer { item: item.id, answer: answer.clone(), whole_batch: false, general }).await?;
    app.out.say(&paint(GREEN, format!("✓ {answer}{}", if general { ", for the whole project" } else { "" })));
    Ok(Outcome::Answered)
}
