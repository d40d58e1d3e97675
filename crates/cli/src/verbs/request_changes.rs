use coppice_api::Result;
use coppice_api::calls::RequestChanges;

use crate::{App, show};

/// Send a task in review back to its agent
#[derive(clap::Args)]
pub struct Args {
    id: String,
    /// What should change. Any line comments go with it
    #[arg(allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    text: String,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    app.out.print(&app.client.call(RequestChanges { task: args.id, text: args.text }).await?, show::receipt)
}
