use coppice_api::calls::GetOverview;
use coppice_api::{Overview, Result};
use coppice_core::{State, text};

use crate::App;
use crate::output::{BOLD, DIM, YELLOW, paint};

/// Show what waits on you: questions, permission prompts and failures
#[derive(clap::Args)]
pub struct Args {}

pub async fn run(app: &App, _: Args) -> Result<()> {
    let overview = app.client.call_again(GetOverview::RECENT).await?;
    app.out.print(&overview.inbox, |_| describe(&overview))
}

fn describe(overview: &Overview) -> String {
    let mut lines = Vec::new();
    for item in &overview.inbox {
        let title = overview.tasks.iter().find(|task| task.id == item.task).map_or("", |task| &task.title);
        let whose = if item.for_parent { " · for its coordinator" } else { "" };
        lines.push(format!(
            "{} {}  {}",
            paint(YELLOW, format!("#{} {}", item.id, item.kind)),
            paint(BOLD, title),
            paint(DIM, format!("{}{whose}", item.task))
        ));
        lines.extend(text::inert(&item.text).lines().map(|line| format!("  {line}")));
        lines.extend(
            item.options
                .iter()
                .zip(1..)
                .map(|(option, number)| format!("  [{number}] {}", text::one_line(option, 200))),
        );
        lines.push(String::new());
    }
    lines.push(match overview.inbox.first() {
        Some(first) => paint(
            DIM,
            format!("Answer with `coppice answer {} ANSWER`, or in the task's terminal.", first.id),
        ),
        None => "The inbox is empty.".into(),
    });
    let reviews = overview.tasks.iter().filter(|task| task.state == State::Review).count();
    lines.extend(
        (reviews > 0).then(|| format!("{} in review; see `coppice list`.", text::count(reviews, "task"))),
    );
    lines.join("\n")
}
