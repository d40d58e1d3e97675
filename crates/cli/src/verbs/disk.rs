use coppice_api::Result;
use coppice_api::calls::{ClearTrash, GetDiskUse};

use crate::App;

/// Show the disk space that tasks take, or empty the trash
#[derive(clap::Args)]
pub struct Args {
    /// Delete the folders of landed and closed tasks. All but their ignored files can still be restored
    #[arg(long)]
    clear_trash: bool,
    /// Only those put away at least this long ago
    #[arg(long, value_name = "DAYS", default_value_t = 7, requires = "clear_trash")]
    older_than: u32,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if args.clear_trash {
        let freed = app.client.call(ClearTrash { older_than_days: args.older_than }).await?;
        let said =
            format!("Freed {} from tasks put away {} days ago or more.", megabytes(freed), args.older_than);
        return app.out.print(&serde_json::json!({ "freed": freed }), |_| said);
    }
    app.out.print(&app.client.call_again(GetDiskUse {}).await?, |used| {
        let kinds = [
            ("worktrees", used.worktrees),
            ("trash", used.trash),
            ("scratch", used.scratch),
            ("logs", used.logs),
        ];
        let largest = used
            .tasks
            .iter()
            .take(5)
            .map(|task| format!("{:>12}  task {}\n", megabytes(task.bytes), task.task));
        kinds
            .iter()
            .map(|(kind, bytes)| format!("{:>12}  {kind}\n", megabytes(*bytes)))
            .chain(["\n".into()])
            .chain(largest)
            .collect()
    })
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
