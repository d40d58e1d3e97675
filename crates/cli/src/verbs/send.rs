use coppice_api::Result;
use coppice_api::calls::{Deliver, SendMessage};
use coppice_core::Receipt;

use crate::{App, show};

/// Send a message to a task's agent, or answer its question
#[derive(clap::Args)]
pub struct Args {
    id: String,
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Type it even if Coppice cannot tell that the agent is ready. Never types into a dialog
    #[arg(long)]
    now: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let mut message = app.client.call(SendMessage { task: args.id, text: args.text }).await?;
    if args.now && message.receipt == Receipt::Queued {
        message = app.client.call(Deliver { message: message.id }).await?;
    }
    app.out.print(&message, |message| match message.receipt {
        Receipt::Queued => format!(
            "{}\nIt goes by itself once its agent starts, or reports that it is idle. `coppice deliver {}` types it now.",
            show::receipt(message),
            message.id
        ),
        _ => show::receipt(message),
    })
}
