use coppice_api::calls::Judge;
use coppice_api::{Judged, Ranked, Result};
use coppice_core::text;

use super::options::GateOptions;
use super::selection::Selection;
use crate::output::{DIM, paint};
use crate::{App, show};

/// Test finished results against a condition, and rank them. The condition is called a gate, and only results that
/// pass it are ranked
#[derive(clap::Args)]
#[command(after_help = "Example:
  coppice judge batch-k3x9qa --type security-audit")]
pub struct Args {
    #[command(flatten)]
    tasks: Selection,
    #[command(flatten)]
    gate: GateOptions,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let request = Judge {
        tasks: if args.tasks.has_states() || args.tasks.is_empty() {
            args.tasks.those(app, |_| true).await?
        } else {
            args.tasks.ids
        },
        gate: args.gate.read()?.unwrap_or_default(),
        again: true,
        timeout_s: u32::MAX,
    };
    app.out.print(&app.client.call_again(request).await?, describe)
}

fn describe(judged: &Judged) -> String {
    let line = |Ranked { id, title, verdict }: &Ranked| {
        let feedback = paint(DIM, text::one_line(&verdict.explanation(), 140));
        format!("{}  {}  {}  {feedback}\n", show::verdict(verdict), paint(DIM, id), text::one_line(title, 50))
    };
    let lines: String = judged.passed.iter().chain(&judged.rejected).map(line).collect();
    format!("{lines}{} passed, {} rejected.", judged.passed.len(), judged.rejected.len())
}
