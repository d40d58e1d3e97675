use std::collections::{BTreeMap, BTreeSet};

use coppice_api::calls::{GetOverview, GetRadar};
use coppice_api::{Radar, Result, Task};
use coppice_core::{TaskId, text};

use crate::App;
use crate::output::{BOLD, paint};

/// Show which open tasks will conflict with each other. It also suggests an order to review them in
#[derive(clap::Args)]
pub struct Args {
    /// List every pair, even when that takes more than a screen
    #[arg(long, short)]
    all: bool,
}

/// What fits on a screen, with the order below it.
const MOST_LINES: usize = 18;
const MOST_NAMED: usize = 5;

pub async fn run(app: &App, args: Args) -> Result<()> {
    let radar = app.client.call_again(GetRadar {}).await?;
    let tasks = app.client.call_again(GetOverview::RECENT).await?.tasks;
    app.out.print(&radar, |radar| describe(radar, &tasks, args.all))
}

fn describe(radar: &Radar, tasks: &[Task], all: bool) -> String {
    let task = |id: &TaskId| tasks.iter().find(|task| task.id == *id);
    let name = |id: &TaskId| task(id).map_or(id.0.clone(), |task| task.name.clone());
    let mut lines = Vec::new();
    for its in &radar.conflicts {
        lines.push(paint(BOLD, name(&its.task)));
        let target = task(&its.task)
            .filter(|_| !its.with_target.is_empty())
            .map(|task| (task.target.clone(), &its.with_target));
        let others =
            target.into_iter().chain(its.with_tasks.iter().map(|clash| (name(&clash.task), &clash.files)));
        lines.extend(
            others.map(|(other, files)| {
                text::inert(&format!("  conflicts with {other} in {}", files.join(", ")))
            }),
        );
    }
    let is_long = !all && lines.len() > MOST_LINES;
    if is_long {
        lines = by_file(radar, name);
    }
    lines.extend(
        radar.conflicts.is_empty().then(|| "No open task conflicts with its target or with another.".into()),
    );
    let order: Vec<_> = radar.order.iter().map(name).collect();
    lines.extend((order.len() > 1).then(|| {
        format!(
            "\nReview in this order: {}",
            if all || order.len() <= 2 * MOST_NAMED { order.join(" ") } else { first_few(&order, " ") }
        )
    }));
    lines.join("\n")
}

fn first_few(names: &[String], separator: &str) -> String {
    let rest = names.len().saturating_sub(MOST_NAMED);
    let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
    names[..names.len() - rest].join(separator) + &more
}

/// Two lines for each file, those that most tasks conflict in first.
fn by_file(radar: &Radar, name: impl Fn(&TaskId) -> String) -> Vec<String> {
    let mut files: BTreeMap<&str, (Vec<String>, usize)> = BTreeMap::new();
    for its in &radar.conflicts {
        let paths: BTreeSet<_> =
            its.with_tasks.iter().flat_map(|clash| &clash.files).chain(&its.with_target).collect();
        for path in paths {
            let (tasks, with_target) = files.entry(path).or_default();
            tasks.push(name(&its.task));
            *with_target += usize::from(its.with_target.contains(path));
        }
    }
    let mut files: Vec<_> = files.into_iter().collect();
    files.sort_by_key(|(_, (tasks, _))| std::cmp::Reverse(tasks.len()));
    let mut lines = Vec::new();
    for (path, (tasks, with_target)) in files.iter().take(MOST_LINES / 2) {
        let note = if *with_target > 0 {
            format!(", {with_target} of them with their target")
        } else {
            String::new()
        };
        lines.push(format!("{}: conflicts in {}{note}", paint(BOLD, path), text::count(tasks.len(), "task")));
        lines.push(text::inert(&format!("  {}", first_few(tasks, ", "))));
    }
    let rest = files.len().saturating_sub(MOST_LINES / 2);
    let more = if rest > 0 { format!("There are {rest} more files. ") } else { String::new() };
    lines.push(more + "`coppice conflicts --all` lists every pair.");
    lines
}
