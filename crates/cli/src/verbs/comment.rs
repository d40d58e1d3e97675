use coppice_api::calls::{Read, Readable, SaveComment};
use coppice_api::{Comment, Error, Result};
use coppice_core::text;

use crate::App;

/// Comment on a line of a task's changes. `request-changes` sends a task's comments as one message
#[derive(clap::Args)]
#[command(after_help = "Example:\n  coppice comment 1.9 src/export.ts:42 'This drops the header row'")]
pub struct Args {
    id: String,
    #[arg(value_name = "PATH:LINE")]
    place: String,
    #[arg(allow_hyphen_values = true)]
    text: String,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let comments = save(app, args.id, &args.place, args.text).await?;
    app.out.print(&comments, |comments| {
        let own = comments.iter().filter(|comment| comment.suggested_by.is_none()).count();
        format!("{} to send with `coppice request-changes`.", text::count(own, "comment"))
    })
}

/// `place` is a path, a colon and a line number. Returns all of the task's comments.
pub async fn save(app: &App, task: String, place: &str, text: String) -> Result<Vec<Comment>> {
    let nowhere = || {
        Error::invalid(
            format!("There is no line {place}"),
            "Give a path in the task's worktree, a colon and a line number.",
        )
    };
    let (path, line) = place
        .rsplit_once(':')
        .and_then(|(path, line)| Some((path.to_owned(), line.parse::<u32>().ok()?)))
        .ok_or_else(nowhere)?;
    let file = super::read::whole(
        app,
        Read { task: task.clone(), what: Readable::File, path: Some(path.clone()), ..Default::default() },
    )
    .await?;
    let quote = line
        .checked_sub(1)
        .and_then(|index| file.lines().nth(index as usize))
        .ok_or_else(nowhere)?
        .to_owned();
    app.client.call(SaveComment { task, path, line, quote, text, ..Default::default() }).await
}
