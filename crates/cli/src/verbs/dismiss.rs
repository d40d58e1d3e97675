use coppice_api::Result;
use coppice_api::calls::Dismiss;

use crate::App;

/// Clear an inbox item that needs no answer
#[derive(clap::Args)]
pub struct Args {
    item: i64,
}

pub async fn run(app: &App, Args { item }: Args) -> Result<()> {
    app.client.call(Dismiss { item }).await?;
    app.out.print(&serde_json::json!({ "dismissed": item }), |_| "Dismissed.".into())
}
