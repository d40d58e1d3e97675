use coppice_api::calls::Stop;
use coppice_api::{Error, ErrorCode, Result, Stopped};

use super::selection::Selection;
use crate::App;

/// Stop tasks' agents, and keep their work. Everything that the agents started is ended too
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    // The engine stops a whole batch in one step, with any task that it gains meanwhile.
    let tasks = if args.tasks.has_states() || args.tasks.is_empty() {
        args.tasks.those(app, |_| true).await?
    } else {
        args.tasks.ids
    };
    let stopped = app.client.call_again(Stop { tasks }).await?;
    if let Some(stuck) = stopped.iter().find(|stopped| !stopped.survivors.is_empty()) {
        let message = format!("These processes of {} outlived SIGKILL: {:?}", stuck.id, stuck.survivors);
        return Err(Error::new(
            ErrorCode::Timeout,
            message,
            "They may belong to another user, or be stuck on a disk.",
        ));
    }
    app.out.print(&stopped, |stopped| stopped.iter().map(describe).collect())
}

fn describe(stopped: &Stopped) -> String {
    let confirmed = match stopped.ended {
        0 => "no process was running".into(),
        1 => "its 1 process is confirmed gone".into(),
        ended => format!("all {ended} of its processes are confirmed gone"),
    };
    format!("{} ({}): {confirmed}\n", stopped.id, stopped.state)
}
