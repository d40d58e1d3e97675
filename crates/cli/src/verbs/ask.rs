use coppice_api::Result;
use coppice_api::calls::{Ask, AwaitAnswer};

use crate::App;

/// From inside a task: ask a question, wait for the answer, and print it
#[derive(clap::Args)]
pub struct Args {
    #[arg(allow_hyphen_values = true)]
    question: String,
    /// An answer to offer. May be repeated
    #[arg(long = "option", value_name = "TEXT")]
    options: Vec<String>,
    /// Ask the task's coordinator instead of the human
    #[arg(long)]
    parent: bool,
}

pub async fn run(app: &App, Args { question, options, parent }: Args) -> Result<()> {
    let mut asked = app.client.call_again(Ask { question, options, parent }).await?;
    while asked.answer.is_none() {
        asked = app.client.call_again(AwaitAnswer { item: asked.item, timeout_s: 3600 }).await?;
    }
    if !app.out.json {
        app.out.verbatim(asked.answer.as_deref().unwrap_or_default());
    }
    app.out.print(&asked, |_| String::new())
}
