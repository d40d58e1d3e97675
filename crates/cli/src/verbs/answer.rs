use coppice_api::Result;
use coppice_api::calls::Answer;

use crate::App;

/// Answer an inbox item
#[derive(clap::Args)]
pub struct Args {
    /// The item's number in `coppice inbox`
    item: i64,
    /// An option, an option's number, or your own words
    #[arg(allow_hyphen_values = true)]
    answer: String,
    /// Apply it to the rest of the batch too
    #[arg(long)]
    all: bool,
}

pub async fn run(app: &App, Args { item, answer, all }: Args) -> Result<()> {
    app.client.call(Answer { item, answer, whole_batch: all }).await?;
    app.out.print(&serde_json::json!({ "answered": item }), |_| "Answered.".into())
}
