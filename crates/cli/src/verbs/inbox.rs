use std::collections::HashSet;

use coppice_api::calls::{GetOverview, ListProjects};
use coppice_api::{InboxItem, Overview, Result};
use coppice_core::{InboxKind, State, text};

use crate::App;
use crate::output::{self, BOLD, DIM, GREEN, MAGENTA, YELLOW, paint};

/// Show the questions, prompts and failures that wait for you
#[derive(clap::Args)]
pub struct Args {
    /// Of every project
    #[arg(long)]
    all_projects: bool,
    /// Keep printing items as they come, and tasks as they reach review. With --json, an item on each line
    #[arg(long)]
    follow: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if args.follow {
        return follow(app, args.all_projects).await;
    }
    let overviews = overviews(app, args.all_projects).await?;
    let items: Vec<_> = overviews.iter().flat_map(|overview| &overview.inbox).collect();
    app.out.print(&items, |_| describe(&overviews, args.all_projects))
}

async fn overviews(app: &App, all_projects: bool) -> Result<Vec<Overview>> {
    if !all_projects {
        return Ok(vec![app.client.call_again(GetOverview::RECENT).await?]);
    }
    let mut overviews = Vec::new();
    for project in app.client.call_again(ListProjects {}).await? {
        let mut client = app.client.clone();
        client.origin.repo = Some(project.path);
        match client.call_again(GetOverview::RECENT).await {
            Ok(overview) => overviews.push(overview),
            Err(error) => output::warn(&format!("{} is left out. {}", project.name, error.sentence())),
        }
    }
    Ok(overviews)
}

async fn follow(app: &App, all_projects: bool) -> Result<()> {
    let mut changes = app.client.follow().await?;
    let mut shown = HashSet::new();
    let mut in_review = HashSet::new();
    loop {
        for overview in overviews(app, all_projects).await? {
            for item in overview.inbox.iter().filter(|item| shown.insert((item.id, item.text.clone()))) {
                app.out.line(item, || whole(item, &overview, all_projects));
            }
            for task in overview.tasks.iter().filter(|task| task.state == State::Review) {
                if in_review
                    .insert((task.id.clone(), task.submission.as_ref().map(|submission| submission.number)))
                {
                    let project =
                        if all_projects { format!("{} · ", overview.project.name) } else { String::new() };
                    app.out.say(&format!(
                        "{} {}  {}",
                        paint(MAGENTA, "◆ review"),
                        paint(BOLD, &task.title),
                        paint(DIM, format!("{project}{}", task.id))
                    ));
                }
            }
        }
        changes.next().await?;
    }
}

/// Its text and its options.
pub fn body(item: &InboxItem) -> String {
    let mut lines: Vec<_> = text::inert(&item.text).lines().map(|line| format!("  {line}")).collect();
    for (index, option) in item.options.iter().enumerate() {
        let recommended =
            if item.recommended.contains(option) { paint(GREEN, " (recommended)") } else { String::new() };
        let description = item.descriptions.get(index).filter(|words| !words.is_empty());
        let description = description
            .map(|words| paint(DIM, format!("  {}", text::one_line(words, 400))))
            .unwrap_or_default();
        lines.push(format!("  [{}] {}{recommended}{description}", index + 1, text::one_line(option, 200)));
    }
    lines.extend(item.multiple.then(|| paint(DIM, "  You may choose several.")));
    lines.join("\n")
}

fn whole(item: &InboxItem, overview: &Overview, names_project: bool) -> String {
    let title = overview.tasks.iter().find(|task| task.id == item.task).map_or("", |task| &task.title);
    let project = if names_project { format!("{} · ", overview.project.name) } else { String::new() };
    let whose = if item.for_parent { " · for its coordinator" } else { "" };
    let kind = paint(YELLOW, format!("#{} {}", item.id, item.kind.to_string().replace('_', " ")));
    format!(
        "{kind} {}  {}\n{}\n",
        paint(BOLD, title),
        paint(DIM, format!("{project}{}{whose}", item.task)),
        body(item)
    )
}

fn describe(overviews: &[Overview], names_project: bool) -> String {
    let items =
        || overviews.iter().flat_map(|overview| overview.inbox.iter().map(move |item| (item, overview)));
    let mut lines: Vec<_> = items().map(|(item, overview)| whole(item, overview, names_project)).collect();
    let has_questions =
        items().filter(|(item, _)| item.kind == InboxKind::Question).count() > 1 && !names_project;
    lines.push(match items().next() {
        Some((first, _)) if has_questions => paint(
            DIM,
            format!(
                "`coppice answer` goes through the questions, and `coppice answer {} ANSWER` answers one.",
                first.id
            ),
        ),
        Some((first, _)) => paint(
            DIM,
            format!("Answer with `coppice answer {} ANSWER`, or in the task's terminal.", first.id),
        ),
        None => "The inbox is empty.".into(),
    });
    for overview in overviews {
        let reviews = overview.tasks.iter().filter(|task| task.state == State::Review).count();
        let place = if names_project {
            format!(" in {}", text::inert(&overview.project.path))
        } else {
            String::new()
        };
        lines
            .extend((reviews > 0).then(|| {
                format!("{} in review; run `coppice review`{place}.", text::count(reviews, "task"))
            }));
    }
    lines.join("\n")
}
