use coppice_api::Result;
use coppice_api::calls::Resume;

use crate::App;

/// Start stopped or failed tasks again, where they left off
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    ids: Vec<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    super::print_each(app, super::each(args.ids, async |task| app.client.call(Resume { task }).await).await)
}
