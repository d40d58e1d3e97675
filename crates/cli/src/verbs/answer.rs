use coppice_api::calls::{AcceptRecommended, Answer, GetOverview, GetTask};
use coppice_api::{Answered, Error, Result};
use coppice_core::text;

use crate::{App, keys};

/// Answer the agents' questions. With no inbox item named, it goes through them all, with one key for each
#[derive(clap::Args)]
pub struct Args {
    /// The item's number in `coppice inbox`
    #[arg(requires = "answer")]
    item: Option<i64>,
    /// An option, an option's number, several as in 1,3, or your own words. A refusal may have a reason: "No, use pnpm"
    #[arg(allow_hyphen_values = true)]
    answer: Option<String>,
    /// Apply it to the rest of the batch too. A command or an edit that you allow stays allowed for its later tasks
    #[arg(long, requires = "item")]
    all: bool,
    /// Make it a decision for the whole project, which every later task is told
    #[arg(long, requires = "item")]
    general: bool,
    /// Accept what the agent of this task, or those of this batch, recommend
    #[arg(long, value_name = "ID", conflicts_with = "item")]
    recommended: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if let Some(id) = args.recommended {
        return accept(app, id).await;
    }
    let Some((item, answer)) = args.item.zip(args.answer) else {
        return match keys::is_attended(app) {
            true => super::sitting::run(app).await,
            false => Err(Error::invalid(
                "No item was named, and this is not a terminal",
                "Give an item's number and an answer.",
            )),
        };
    };
    let answered =
        app.client.call(Answer { item, answer, whole_batch: args.all, general: args.general }).await?;
    let Answered { items, missed, allowed } = &answered;
    let json = serde_json::json!({ "answered": item, "items": items, "missed": missed, "allowed": allowed });
    app.out.print(&json, |_| describe(&answered, args.all))
}

fn describe(Answered { items, missed, allowed }: &Answered, is_for_all: bool) -> String {
    let mut lines = vec![match is_for_all || items.len() > 1 {
        true => format!("Answered {}.", text::count(items.len(), "item")),
        false => "Answered.".into(),
    }];
    for item in missed {
        lines.push(format!("Item {item} could not be answered in the same way, and is still open."));
    }
    if let Some(permission) = allowed {
        lines.push(format!(
            "The whole batch is now allowed {permission}. `coppice allowed` lists and withdraws that."
        ));
    }
    lines.join("\n")
}

async fn accept(app: &App, id: String) -> Result<()> {
    let overview = app.client.call_again(GetOverview::RECENT).await?;
    let members = overview.tasks.iter().filter(|task| task.batch.as_ref().is_some_and(|batch| batch.0 == id));
    let mut tasks: Vec<_> = members.map(|task| task.id.clone()).collect();
    if tasks.is_empty() {
        tasks.push(app.client.call_again(GetTask { task: id }).await?.task.id);
    }
    let questions = overview
        .inbox
        .iter()
        .filter(|item| item.kind == coppice_core::InboxKind::Question && tasks.contains(&item.task));
    let items: Vec<_> = questions.map(|item| item.id).collect();
    let answered = app.client.call(AcceptRecommended { items: items.clone() }).await?;
    app.out.print(&serde_json::json!({ "answered": answered }), |_| match items.len() - answered.len() {
        0 => format!("Answered {}.", text::count(answered.len(), "question")),
        left => format!(
            "Answered {}. {left} had no recommendation; see `coppice inbox`.",
            text::count(answered.len(), "question")
        ),
    })
}
