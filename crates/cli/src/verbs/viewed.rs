use coppice_api::calls::{GetChanges, MarkViewed};
use coppice_api::{Error, Result};
use coppice_core::text;

use crate::App;

/// Mark changed files as viewed, until they change again. `diff --stat` shows the marks
#[derive(clap::Args)]
pub struct Args {
    id: String,
    #[arg(required = true)]
    paths: Vec<String>,
    /// Take the marks off instead
    #[arg(long)]
    undo: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let changes = app.client.call_again(GetChanges { task: args.id.clone(), ..Default::default() }).await?;
    for path in &args.paths {
        let unchanged = || {
            Error::invalid(
                format!("The task does not change {path}"),
                "`coppice diff --stat` lists what it does change.",
            )
        };
        let version =
            changes.files.iter().find(|file| file.path == *path).ok_or_else(unchanged)?.version.clone();
        app.client
            .call(MarkViewed { task: args.id.clone(), path: path.clone(), version, viewed: !args.undo })
            .await?;
    }
    app.out.print(&args.paths, |paths| {
        format!("{} {}.", if args.undo { "Unmarked" } else { "Marked" }, text::count(paths.len(), "file"))
    })
}
