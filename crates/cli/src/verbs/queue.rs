use coppice_api::Result;
use coppice_api::calls::SetLimits;

use crate::App;

/// Change how many tasks run at once, or which go first. It acts on a batch or a coordinator, and can also pause one
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub struct Args {
    /// A batch, a coordinator, or any task of a batch
    of: Option<String>,
    #[arg(long, group = "change", value_name = "N", requires = "of")]
    max_parallel: Option<u32>,
    /// Start nothing new. Running tasks carry on
    #[arg(long, group = "change", requires = "of", conflicts_with = "resume")]
    pause: bool,
    #[arg(long, group = "change", requires = "of")]
    resume: bool,
    /// Move these tasks to the front of the queue
    #[arg(long, group = "change", value_name = "ID", num_args = 1..)]
    first: Vec<String>,
    /// A new total for a batch that has a budget
    #[arg(long, group = "change", value_name = "USD", requires = "of")]
    budget: Option<f64>,
    /// A new deadline for a batch, from now
    #[arg(long, group = "change", value_name = "SECONDS", requires = "of")]
    deadline: Option<u32>,
}

pub async fn run(
    app: &App,
    Args { of, max_parallel, pause, resume, first, budget, deadline }: Args,
) -> Result<()> {
    let request = SetLimits {
        of,
        max_parallel,
        paused: (pause || resume).then_some(pause),
        first,
        budget_usd: budget,
        deadline_s: deadline,
    };
    app.client.call(request.clone()).await?;
    app.out.print(&request, |_| "Done.".into())
}
