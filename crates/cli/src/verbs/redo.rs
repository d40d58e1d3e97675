use coppice_api::Result;
use coppice_api::calls::Redo;

use crate::{App, show};

/// Do a reverted or closed task again, as a new task. The tasks that came after it then wait for the new one
#[derive(clap::Args)]
pub struct Args {
    id: String,
    /// What should be different this time
    #[arg(allow_hyphen_values = true)]
    feedback: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    app.out.print(&app.client.call(Redo { task: args.id, feedback: args.feedback }).await?, show::line)
}
