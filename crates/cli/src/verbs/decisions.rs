use coppice_api::calls::{ListDecisions, SaveDecision};
use coppice_api::{Decision, Result};
use coppice_core::text;

use crate::App;
use crate::output::{DIM, YELLOW, paint};

/// List or change the answers that hold for the whole project. Every task that starts later is told them
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Add one. `coppice answer --general` makes one of an answer
    Add {
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Replace what one says
    Edit {
        id: i64,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Remove one
    Drop { id: i64 },
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let decisions = match args.change {
        None => app.client.call_again(ListDecisions {}).await?,
        Some(Change::Add { text }) => app.client.call(SaveDecision { id: None, text: Some(text) }).await?,
        Some(Change::Edit { id, text }) => {
            app.client.call(SaveDecision { id: Some(id), text: Some(text) }).await?
        }
        Some(Change::Drop { id }) => app.client.call(SaveDecision { id: Some(id), text: None }).await?,
    };
    app.out.print(&decisions, |decisions| match decisions.is_empty() {
        true => "No decisions. `coppice answer ITEM ANSWER --general` makes one.".into(),
        false => decisions.iter().map(describe).collect(),
    })
}

fn describe(Decision { id, question, text, .. }: &Decision) -> String {
    let question = question
        .as_ref()
        .map(|question| paint(DIM, text::one_line(question, 200)) + "\n     ")
        .unwrap_or_default();
    format!(
        "{} {question}{}\n",
        paint(YELLOW, format!("{id:>4}")),
        text::inert(text).replace('\n', "\n     ")
    )
}
