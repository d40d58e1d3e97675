use std::io::IsTerminal;

use anstyle::Style;
use coppice_api::Result;
use coppice_api::calls::{GetChanges, GetPatch, Read, Readable};

use crate::App;
use crate::output::{BLUE, BOLD, GREEN, RED, paint};

/// Show a task's own changes: its submission, or its worktree while it works
#[derive(clap::Args)]
pub struct Args {
    id: String,
    /// List the files only
    #[arg(long)]
    stat: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if args.stat && !app.out.json {
        app.out.verbatim(
            &super::read::whole(app, Read { task: args.id, what: Readable::Files, ..Default::default() })
                .await?,
        );
        return Ok(());
    }
    let changes = app.client.call_again(GetChanges { task: args.id.clone(), ..Default::default() }).await?;
    let mut request = GetPatch {
        task: args.id,
        base: changes.base.clone(),
        head: changes.head.clone(),
        offset: Some(0),
        ..Default::default()
    };
    let mut patch = String::new();
    while request.offset.is_some() {
        let page = app.client.call_again(request.clone()).await?;
        patch += &page.text;
        request.offset = page.next;
    }
    if !app.out.json && !std::io::stdout().is_terminal() {
        app.out.verbatim(&patch);
        return Ok(());
    }
    let mut all = serde_json::to_value(changes).map_err(coppice_api::wire::malformed)?;
    all["patch"] = patch.as_str().into();
    app.out.print(&all, |_| {
        if patch.is_empty() { "No changes.".into() } else { patch.lines().map(coloured).collect() }
    })
}

fn coloured(line: &str) -> String {
    let style = match line.as_bytes() {
        [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] | [b'd', ..] => BOLD,
        [b'+', ..] => GREEN,
        [b'-', ..] => RED,
        [b'@', ..] => BLUE,
        _ => Style::new(),
    };
    // A bare carriage return must not look like the start of another line of the diff.
    paint(style, line.replace('\r', "␍")) + "\n"
}
