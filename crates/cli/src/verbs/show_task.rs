use coppice_api::calls::GetTask;
use coppice_api::{Result, TaskDetail};
use coppice_core::task::Action;
use coppice_core::{Occasion, text};

use crate::output::{BOLD, DIM, paint};
use crate::{App, show};

/// Show one task in full, with its messages
#[derive(clap::Args)]
pub struct Args {
    id: String,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    app.out.print(&app.client.call_again(GetTask { task: args.id }).await?, describe)
}

fn describe(TaskDetail { task, messages, verifications, .. }: &TaskDetail) -> String {
    let submission = task.submission.as_ref();
    let landing = verifications.last().filter(|last| {
        last.occasion == Occasion::Landing && last.submission == submission.map(|it| it.number)
    });
    let verbs: Vec<_> = task.actions.iter().filter_map(|action| verb(*action)).collect();
    let fields = [
        ("id", Some(format!("{} ({})", task.id, task.name))),
        (
            "state",
            Some(
                [
                    Some(if task.reverted.is_some() { show::status(task) } else { task.state.to_string() }),
                    task.activity.map(|activity| format!("agent {activity}")),
                ]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", "),
            ),
        ),
        ("reason", task.reason.clone()),
        ("sent back", task.sent_back.clone()),
        (
            "last active",
            task.active_at
                .filter(|_| task.alive)
                .map(|at| format!("{} ago", show::span(show::seconds_since(at)))),
        ),
        (
            "agent",
            Some(format!(
                "{} {}, {} mode{}",
                task.agent,
                task.role,
                task.mode,
                task.model.as_ref().map(|model| format!(", {model}")).unwrap_or_default()
            )),
        ),
        ("parent", task.parent.as_ref().map(ToString::to_string)),
        ("batch", task.batch.as_ref().map(ToString::to_string)),
        ("slots", task.slots.map(show::slots)),
        ("plan", task.plan.clone()),
        ("branch", Some(format!("{} → {}", task.branch, task.target))),
        ("worktree", task.worktree.clone()),
        ("folder", task.folder.clone()),
        (
            "submission",
            submission.map(|it| {
                format!(
                    "{}: {}, +{} −{}",
                    it.number,
                    text::count(it.stat.files as usize, "file"),
                    it.stat.additions,
                    it.stat.deletions
                )
            }),
        ),
        (
            "check",
            submission.and_then(|it| it.check.as_ref()).map(|check| {
                format!("`{}` {}", check.command, if check.passed { "passed" } else { "failed" })
            }),
        ),
        (
            "evidence",
            task.evidence.as_ref().map(|evidence| {
                evidence.sentences().into_iter().map(|(words, _)| words).collect::<Vec<_>>().join("\n")
            }),
        ),
        (
            "opinion",
            submission.and_then(|it| it.opinion.as_ref()).map(|opinion| {
                let words = [opinion.problem.as_deref().unwrap_or_default(), &opinion.summary].join(" ");
                format!("{}: {}\n{}", opinion.agent, words.trim(), opinion.findings_as_text()).trim().into()
            }),
        ),
        (
            "on landing",
            landing.map(|check| {
                format!("`{}` {}", check.command, if check.passed { "passed" } else { "failed" })
            }),
        ),
        ("commit", submission.and_then(|it| it.message.as_ref()?.lines().next().map(str::to_owned))),
        ("sandbox", task.sandbox.clone()),
        ("inputs", Some(task.inputs.join(", ")).filter(|inputs| !inputs.is_empty())),
        (
            "verdict",
            task.verdict
                .as_ref()
                .map(|verdict| format!("{}\n{}", show::grade(verdict), verdict.explanation()).trim().into()),
        ),
        ("landed as", task.landed.clone()),
        ("warning", task.flag.clone()),
        ("ports", task.port.map(|port| format!("{port} to {}", port + coppice_api::PORTS_EACH - 1))),
        ("usage", show::usage(task.usage)),
        ("you can", Some(verbs.join(", ")).filter(|verbs| !verbs.is_empty())),
        ("summary", task.summary.clone()),
    ];
    let mut lines = vec![paint(BOLD, &task.title)];
    for (name, value) in fields {
        lines.extend(value.map(|value| {
            format!(
                "{} {}",
                paint(DIM, format!("{name:<12}")),
                text::inert(&value).replace('\n', "\n             ")
            )
        }));
    }
    for message in messages {
        lines.push(format!(
            "\n{}\n  {} {}",
            show::receipt(message),
            paint(DIM, format!("{}:", message.from)),
            text::one_line(&message.text, 300)
        ));
    }
    lines.join("\n")
}

fn verb(action: Action) -> Option<&'static str> {
    Some(match action {
        Action::Approve => "approve",
        Action::RequestChanges => "request-changes",
        Action::Withdraw | Action::Stop => "stop",
        Action::Revert => "revert",
        Action::Send => "send",
        Action::Edit => "edit",
        Action::Prioritize => "queue --first",
        Action::Resume => "resume",
        Action::Finish => "finish",
        Action::Close => "close",
        Action::Restore => "restore",
        Action::Report | Action::Ask => return None,
    })
}
