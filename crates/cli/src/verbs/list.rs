use std::collections::HashSet;

use coppice_api::calls::GetOverview;
use coppice_api::{Overview, Result, Task};
use coppice_core::{Purpose, State, text};

use crate::output::{BOLD, DIM, YELLOW, paint};
use crate::{App, show};

/// Of a long queue, only the next few are listed.
const QUEUED_SHOWN: usize = 3;

/// Show the project's tasks and what each is doing
#[derive(clap::Args)]
pub struct Args {
    /// Include closed tasks, finished judges, and every queued one. JSON always has them all
    #[arg(long, short)]
    all: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let overview =
        app.client.call_again(GetOverview { closed: (!args.all && !app.out.json).then_some(0) }).await?;
    app.out.print(&overview.tasks, |_| describe(&overview, args.all))
}

fn is_over(task: &Task) -> bool {
    task.state == State::Closed || (task.purpose == Purpose::Judge && task.state == State::Done)
}

fn describe(overview: &Overview, all: bool) -> String {
    let tasks: Vec<_> = overview.tasks.iter().filter(|task| all || !is_over(task)).collect();
    if tasks.is_empty() {
        return "No tasks. Start some with `coppice run plans/` or `coppice new`.".into();
    }
    let mut lines =
        vec![format!("{}  {}", paint(BOLD, &overview.project.name), show::tally(overview.tasks.iter()))];
    lines.extend(overview.trains.iter().map(|train| show::train(train, &overview.tasks)));
    let shown: HashSet<_> = tasks.iter().map(|task| &task.id).collect();
    let roots: Vec<_> = tasks
        .iter()
        .copied()
        .filter(|task| task.parent.as_ref().is_none_or(|parent| !shown.contains(parent)))
        .collect();
    branch(&mut lines, &tasks, roots.iter().copied().filter(|task| task.batch.is_none()).collect(), "", all);
    for batch in &overview.batches {
        let members: Vec<_> =
            roots.iter().copied().filter(|task| task.batch.as_ref() == Some(&batch.id)).collect();
        let used = show::spend(batch.usage, batch.budget_usd);
        let standing = batch.pipeline.as_ref().map_or_else(|| show::slots(batch.slots), show::progress);
        // A batch under a coordinator has been listed already, and needs a line only for its usage.
        if !members.is_empty() || used.is_some() {
            let notes: Vec<_> = [
                Some(batch.id.0.clone()),
                Some(standing),
                batch.winner.as_ref().map(|id| format!("won by {id}")),
                used,
            ]
            .into_iter()
            .flatten()
            .collect();
            lines.push(format!("{}  {}", paint(BOLD, &batch.title), paint(DIM, notes.join(" · "))));
            branch(&mut lines, &tasks, members, "  ", all);
        }
    }
    let waiting = overview.inbox.iter().filter(|item| !item.for_parent).count();
    lines.extend(
        (waiting > 0).then(|| paint(YELLOW, format!("{} in `coppice inbox`", text::count(waiting, "item")))),
    );
    lines.join("\n")
}

fn branch(lines: &mut Vec<String>, tasks: &[&Task], level: Vec<&Task>, indent: &str, all: bool) {
    let mut queued = 0;
    for task in level {
        let is_new = task.state == State::Queued && task.sent_back.is_none();
        queued += usize::from(is_new);
        if all || !is_new || queued <= QUEUED_SHOWN || task.slots.is_some() {
            lines.push(format!("{indent}{}", show::line(task)));
        }
        if task.slots.is_some() {
            let children =
                tasks.iter().copied().filter(|child| child.parent.as_ref() == Some(&task.id)).collect();
            branch(lines, tasks, children, &format!("{indent}  "), all);
        }
    }
    if !all && queued > QUEUED_SHOWN {
        lines.push(format!(
            "{indent}{}",
            paint(DIM, format!("○ {} more queued (--all lists them)", queued - QUEUED_SHOWN))
        ));
    }
}
