use coppice_api::Result;
use coppice_api::calls::RequestChanges;

use crate::{App, show};

/// Send a task in review back to its agent
#[derive(clap::Args)]
pub struct Args {
    id: String,
    /// What should change
    #[arg(allow_hyphen_values = true)]
    text: String,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    app.out.print(&app.client.call(RequestChanges { task: args.id, text: args.text }).await?, show::receipt)
}
