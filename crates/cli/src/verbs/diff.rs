use std::io::IsTerminal;

use anstyle::Style;
use coppice_api::calls::{AwaitChanges, GetChanges, GetPatch};
use coppice_api::{Changes, Result};

use crate::App;
use crate::output::{BLUE, BOLD, DIM, GREEN, RED, YELLOW, paint};

/// Show a task's changes. These are what it submitted, or what is in its worktree while it works
#[derive(clap::Args)]
pub struct Args {
    id: String,
    /// List the files only
    #[arg(long)]
    stat: bool,
    /// Only what has changed since the submission that you looked at before
    #[arg(long)]
    since_last: bool,
    /// List its worktree's changed files again whenever they change
    #[arg(long, conflicts_with = "since_last")]
    watch: bool,
    /// On a terminal, show lock files and generated files in full too
    #[arg(long)]
    all: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let is_for_eyes = !app.out.json && std::io::stdout().is_terminal();
    let skip_files = Some(!(is_for_eyes || app.out.json || args.stat || args.watch));
    let request = GetChanges { task: args.id.clone(), live: args.watch, since: None, skip_files };
    let mut changes = app.client.call_again(request.clone()).await?;
    if args.since_last && changes.previous.is_some() {
        changes = app.client.call_again(GetChanges { since: changes.previous, ..request }).await?;
    }
    if args.stat || args.watch {
        app.out.print(&changes, files)?;
        return if args.watch { watch(app, args.id, changes.head).await } else { Ok(()) };
    }

    let request = GetPatch {
        task: args.id,
        base: changes.base.clone(),
        head: changes.head.clone(),
        whole: Some(true),
        ..Default::default()
    };
    let patch = app.client.call_again(request).await?.text;
    if is_for_eyes {
        app.out.say(&(coloured(&patch, &changes, args.all) + "\n" + &files(&changes)));
    } else if app.out.json {
        let mut all = serde_json::json!(changes);
        all["patch"] = patch.into();
        app.out.print(&all, |_| String::new())?;
    } else {
        app.out.verbatim(&patch);
    }
    Ok(())
}

async fn watch(app: &App, task: String, mut head: String) -> Result<()> {
    loop {
        let changes = app.client.call_again(AwaitChanges { task: task.clone(), head: head.clone() }).await?;
        if changes.head != head {
            app.out.print(&changes, |changes| format!("\n{}", files(changes)))?;
        }
        head = changes.head;
    }
}

pub fn files(changes: &Changes) -> String {
    let line = |file: &coppice_api::FileChange| {
        let dimmed = if file.viewed || file.generated { DIM } else { Style::new() };
        paint(if file.tests_removed > 0 { YELLOW } else { dimmed }, file) + "\n"
    };
    if changes.files.is_empty() { "No changes.".into() } else { changes.files.iter().map(line).collect() }
}

pub fn coloured(patch: &str, changes: &Changes, all: bool) -> String {
    let mut shown = String::new();
    let mut is_folded = false;
    for line in patch.lines() {
        let is_header = line.starts_with("diff --git ");
        if is_header {
            is_folded = !all
                && changes
                    .files
                    .iter()
                    .any(|file| file.generated && line.ends_with(&format!(" b/{}", file.path)));
        }
        let style = match line.as_bytes() {
            _ if is_header => BOLD,
            _ if is_folded => continue,
            [b'+', ..] => GREEN,
            [b'-', ..] => RED,
            [b'@', ..] => BLUE,
            _ => Style::new(),
        };
        // A bare carriage return must not look like the start of another line of the diff.
        shown += &(paint(style, line.replace('\r', "␍")) + "\n");
        if is_folded {
            shown += &(paint(DIM, "(generated; --all shows it)") + "\n");
        }
    }
    shown
}
