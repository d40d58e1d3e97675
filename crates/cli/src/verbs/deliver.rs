use coppice_api::Result;
use coppice_api::calls::{Deliver, Withdraw};

use crate::{App, show};

/// Send a queued message now, or take it back
#[derive(clap::Args)]
pub struct Args {
    /// The message's number, as `send` and `show` print it
    message: i64,
    /// Take it back instead
    #[arg(long)]
    withdraw: bool,
}

pub async fn run(app: &App, Args { message, withdraw }: Args) -> Result<()> {
    let message = if withdraw {
        app.client.call(Withdraw { message }).await?
    } else {
        app.client.call(Deliver { message }).await?
    };
    app.out.print(&message, show::receipt)
}
