use coppice_api::calls::{GetOverview, GetRadar};
use coppice_api::{Radar, Result, Task};
use coppice_core::{TaskId, text};

use crate::App;
use crate::output::{BOLD, paint};

/// Show which open tasks will conflict, and suggest an order to review in
#[derive(clap::Args)]
pub struct Args {}

pub async fn run(app: &App, _: Args) -> Result<()> {
    let radar = app.client.call_again(GetRadar {}).await?;
    let tasks = app.client.call_again(GetOverview::RECENT).await?.tasks;
    app.out.print(&radar, |radar| describe(radar, &tasks))
}

fn describe(radar: &Radar, tasks: &[Task]) -> String {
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
    lines.extend(
        radar.conflicts.is_empty().then(|| "No open task conflicts with its target or with another.".into()),
    );
    let order: Vec<_> = radar.order.iter().map(name).collect();
    lines.extend((order.len() > 1).then(|| format!("\nReview in this order: {}", order.join(" "))));
    lines.join("\n")
}
