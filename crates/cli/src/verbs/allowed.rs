use coppice_api::calls::{ListGrants, WithdrawGrant};
use coppice_api::{Grant, Result};
use coppice_core::text;

use crate::App;
use crate::output::{DIM, YELLOW, paint};

/// List or withdraw what batches may do without asking
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Withdraw one, so that agents ask again
    Drop { id: i64 },
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let grants = match args.change {
        None => app.client.call_again(ListGrants {}).await?,
        Some(Change::Drop { id }) => app.client.call(WithdrawGrant { id }).await?,
    };
    app.out.print(&grants, |grants| match grants.is_empty() {
        true => "Nothing is allowed in advance. `coppice answer ITEM 1 --all` allows a command, or edits, for a batch.".into(),
        false => grants.iter().map(describe).collect(),
    })
}

fn describe(Grant { id, batch, batch_title, permission, .. }: &Grant) -> String {
    let whose = format!("for {batch}, {}", text::one_line(batch_title, 60));
    format!("{} {permission}  {}\n", paint(YELLOW, format!("{id:>4}")), paint(DIM, whose))
}
