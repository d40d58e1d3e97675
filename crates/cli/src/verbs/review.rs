use std::collections::HashSet;

use coppice_api::calls::{
    Approve, GetChanges, GetOverview, GetPatch, GetRadar, GetTask, Read, Readable, RequestChanges,
    SaveComment,
};
use coppice_api::{Changes, Comment, Result, Task, TaskDetail};
use coppice_core::{State, text};

use super::{comment, diff};
use crate::output::{self, BLUE, BOLD, DIM, GREEN, YELLOW, paint};
use crate::{App, keys, show};

/// Read each finished task, and approve it or send it back. It shows the summary, the evidence and the diff, and
/// takes one key for each task
#[derive(clap::Args)]
pub struct Args {}

enum Verdict {
    Given,
    Skipped,
    Quit,
}

pub async fn run(app: &App, _: Args) -> Result<()> {
    if !keys::is_attended(app) {
        let tasks = queue(app).await?;
        return app.out.print(&tasks, |tasks| match tasks.is_empty() {
            true => "No task is in review.".into(),
            false => {
                tasks
                    .iter()
                    .map(|task| format!("{}\n{}\n\n", show::line(task), proof(task)))
                    .collect::<String>()
                    + "In a terminal, this goes through them with their diffs."
            }
        });
    }
    // A task that comes back with a new submission is shown again.
    let mut seen = HashSet::new();
    let key = |task: &Task| (task.id.clone(), task.submission.as_ref().map(|submission| submission.number));
    loop {
        let mut waiting = queue(app).await?;
        let left = waiting.len();
        waiting.retain(|task| !seen.contains(&key(task)));
        let Some(task) = waiting.first() else {
            let tally = show::tally(app.client.call_again(GetOverview::RECENT).await?.tasks.iter());
            app.out.say(&format!(
                "\n{} {}",
                if left == 0 { "No task is in review." } else { "Only those that you skipped are left." },
                paint(DIM, tally)
            ));
            return Ok(());
        };
        seen.insert(key(task));
        match review(app, task, waiting.len() - 1).await {
            Ok(Verdict::Given | Verdict::Skipped) => {}
            Ok(Verdict::Quit) => return Ok(()),
            Err(error) => output::complain(&error),
        }
    }
}

/// The tasks in review, in the order that causes the least rework.
async fn queue(app: &App) -> Result<Vec<Task>> {
    let mut tasks = app.client.call_again(GetOverview::RECENT).await?.tasks;
    tasks.retain(|task| task.state == State::Review);
    let order = app.client.call_again(GetRadar {}).await?.order;
    tasks.sort_by_key(|task| order.iter().position(|id| *id == task.id).unwrap_or(usize::MAX));
    Ok(tasks)
}

/// What Coppice itself has found out about the submission.
fn proof(task: &Task) -> String {
    let line = |is_doubt: bool, words: &str| {
        paint(
            if is_doubt { YELLOW } else { GREEN },
            format!("  {} {words}", if is_doubt { "!" } else { "✓" }),
        )
    };
    let submission = task.submission.as_ref();
    let mut lines = vec![match submission.and_then(|submission| submission.check.as_ref()) {
        Some(check) => line(
            !check.passed,
            &format!("`{}` {}.", check.command, if check.passed { "passed" } else { "FAILED" }),
        ),
        None => line(true, "No check ran. `coppice init` sets one."),
    }];
    lines.extend(
        task.evidence
            .iter()
            .flat_map(|evidence| evidence.sentences())
            .map(|(words, is_doubt)| line(is_doubt, &words)),
    );
    if let Some(opinion) = submission.and_then(|submission| submission.opinion.as_ref()) {
        let words = match (&opinion.problem, opinion.findings.len()) {
            (Some(problem), _) => {
                format!("There is no second opinion from {}. {}", opinion.agent, text::one_line(problem, 200))
            }
            (None, 0) => format!("{} found nothing.", opinion.agent),
            (None, count) => format!("{} has {}.", opinion.agent, text::count(count, "finding")),
        };
        lines.push(line(
            opinion.problem.is_some() || !opinion.findings.is_empty(),
            &format!("{words} {}", text::one_line(&opinion.summary, 400)),
        ));
    }
    lines.extend(task.flag.iter().chain(&task.reason).map(|note| line(true, &show::headline(note, 300))));
    lines.join("\n")
}

async fn review(app: &App, task: &Task, more: usize) -> Result<Verdict> {
    let id = task.id.0.clone();
    let mut changes = app.client.call_again(GetChanges { task: id.clone(), ..GetChanges::default() }).await?;
    let detail = app.client.call_again(GetTask { task: id.clone() }).await?;
    // It may have been sent back or submitted again since the queue was read.
    if changes.submission.is_none()
        || changes.submission != detail.task.submission.as_ref().map(|submission| submission.number)
    {
        return Ok(Verdict::Skipped);
    }
    app.out.say(&heading(&detail, more));
    show_diff(app, &id, &changes).await?;
    // The diff may have pushed it off the screen.
    app.out.say(&format!("\n{}\n{}", paint(BOLD, &detail.task.title), proof(&detail.task)));
    loop {
        let finding = changes.comments.iter().find(|comment| comment.suggested_by.is_some()).cloned();
        let own = changes.comments.iter().filter(|comment| comment.suggested_by.is_none()).count();
        finding.iter().for_each(|finding| app.out.say(&describe(finding)));
        let only_if = |is_offered: bool, key: &'static str| if is_offered { key } else { "" };
        let sending =
            if own == 0 { "request changes".into() } else { format!("send {}", text::count(own, "comment")) };
        let key = keys::choose(&[
            (only_if(finding.is_some(), "k"), "keep"),
            (only_if(finding.is_some(), "x"), "drop"),
            ("a", "approve"),
            ("c", "comment"),
            ("r", &sending),
            (only_if(changes.previous.is_some(), "l"), "since last look"),
            ("e", "test output"),
            ("p", "plan"),
            ("s", "skip"),
            ("q", "quit"),
        ]);
        match (key, finding) {
            ('k' | 'x', Some(Comment { id: number, path, side, line, quote, text, .. })) => {
                let text = if key == 'k' { text } else { String::new() };
                changes.comments = app
                    .client
                    .call(SaveComment { task: id.clone(), id: Some(number), path, side, line, quote, text })
                    .await?;
            }
            ('a', _)
                if own > 0
                    && keys::choose(&[
                        ("y", "approve, and leave your comments unsent"),
                        ("n", "go back"),
                    ]) != 'y' => {}
            ('a', _) => {
                app.client
                    .call(Approve { task: id, submission: changes.submission, ..Approve::default() })
                    .await?;
                app.out.say(&paint(
                    GREEN,
                    format!("✓ Approved. `coppice stop {}` withdraws it, until it has landed.", task.name),
                ));
                return Ok(Verdict::Given);
            }
            ('c', _) => match add_comment(app, &id).await {
                Ok(comments) => changes.comments = comments.unwrap_or(changes.comments),
                Err(error) => output::complain(&error),
            },
            ('r', _) => {
                let text = keys::line(if own == 0 {
                    "What should change?"
                } else {
                    "Anything to add? Enter sends:"
                });
                if text.is_some() || own > 0 {
                    app.client.call(RequestChanges { task: id, text: text.unwrap_or_default() }).await?;
                    app.out.say(&paint(BLUE, "↩ Sent back to its agent."));
                    return Ok(Verdict::Given);
                }
            }
            ('l', _) => {
                let since = app
                    .client
                    .call_again(GetChanges {
                        task: id.clone(),
                        since: changes.previous,
                        ..GetChanges::default()
                    })
                    .await?;
                show_diff(app, &id, &since).await?;
            }
            ('e', _) => {
                for what in [Readable::Check, Readable::Evidence] {
                    app.out.verbatim(
                        &super::read::whole(app, Read { task: id.clone(), what, ..Read::default() }).await?,
                    );
                }
            }
            ('p', _) => app.out.verbatim(detail.plan_text.as_ref().unwrap_or(&detail.prompt)),
            ('s', _) => return Ok(Verdict::Skipped),
            _ => return Ok(Verdict::Quit),
        }
    }
}

fn heading(TaskDetail { task, questions, .. }: &TaskDetail, more: usize) -> String {
    let mut lines = vec![format!(
        "\n{}  {}",
        paint(BOLD, format!("── {}", task.title)),
        paint(DIM, format!("{} · {more} more after it", task.name))
    )];
    lines.push(text::inert(task.summary.as_deref().unwrap_or("Its agent gave no summary.")));
    for asked in questions {
        lines.extend(asked.answer.as_ref().map(|answer| {
            paint(
                DIM,
                format!("  {} → {}", text::one_line(&asked.question, 200), text::one_line(answer, 200)),
            )
        }));
    }
    lines.push(proof(task));
    lines.join("\n")
}

async fn show_diff(app: &App, task: &str, changes: &Changes) -> Result<()> {
    let request = GetPatch {
        task: task.into(),
        base: changes.base.clone(),
        head: changes.head.clone(),
        whole: Some(true),
        ..GetPatch::default()
    };
    let patch = app.client.call_again(request).await?.text;
    app.out.say(&format!("\n{}\n{}", diff::coloured(&patch, changes, false), diff::files(changes)));
    Ok(())
}

fn describe(finding: &Comment) -> String {
    let place =
        if finding.line > 0 { format!("{}:{}", finding.path, finding.line) } else { finding.path.clone() };
    let quote = Some(text::one_line(&finding.quote, 160))
        .filter(|quote| !quote.is_empty())
        .map(|quote| paint(DIM, format!("  > {quote}")) + "\n");
    let agent = finding.suggested_by.as_deref().unwrap_or_default();
    format!(
        "\n{} {}\n{}  {}",
        paint(YELLOW, format!("{agent} says")),
        paint(BOLD, place),
        quote.unwrap_or_default(),
        text::inert(&finding.text)
    )
}

/// A comment that starts with no place is about the whole task.
async fn add_comment(app: &App, task: &str) -> Result<Option<Vec<Comment>>> {
    let Some(typed) = keys::line("Your comment, after PATH:LINE if it is about one line:") else {
        return Ok(None);
    };
    let on_line = typed
        .split_once(' ')
        .filter(|(place, _)| place.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok()));
    let saved = match on_line {
        Some((place, words)) => comment::save(app, task.into(), place, words.into()).await,
        None => {
            app.client.call(SaveComment { task: task.into(), text: typed, ..SaveComment::default() }).await
        }
    };
    saved.map(Some)
}
