use coppice_api::Result;
use coppice_api::calls::Finish;

use crate::App;

/// Submit tasks' work as it stands, without waiting for their agents to report
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    ids: Vec<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    super::print_each(app, super::each(args.ids, async |task| app.client.call(Finish { task }).await).await)
}
