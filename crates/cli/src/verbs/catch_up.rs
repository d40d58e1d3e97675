//! Sums up a stretch of the log for someone who has been away.

use std::collections::HashSet;

use coppice_api::{LogEntry, Overview};
use coppice_core::{EventKind, InboxKind, State, text};

use crate::output::{BOLD, YELLOW, paint};
use crate::show;

const MOST_NAMED: usize = 8;

pub fn describe(entries: &[LogEntry], overview: &Overview) -> String {
    let named = |kinds: &[EventKind]| {
        let mut seen = HashSet::new();
        entries
            .iter()
            .filter(|entry| kinds.contains(&entry.kind) && seen.insert(&entry.task))
            .map(|entry| entry.name.as_str())
            .collect::<Vec<_>>()
    };
    let groups = [
        ("Landed", named(&[EventKind::Landed])),
        ("Reverted", named(&[EventKind::Reverted, EventKind::Undone])),
        ("Sent back", named(&[EventKind::SentBack, EventKind::NotLanded])),
        ("Failed", named(&[EventKind::Failed])),
        (
            "Blocked now",
            overview.tasks.iter().filter(|task| task.blocked).map(|task| task.name.as_str()).collect(),
        ),
    ];
    let mut lines = vec![format!("\n{}", paint(BOLD, "In short"))];
    for (label, names) in groups.iter().filter(|(_, names)| !names.is_empty()) {
        let more = names
            .len()
            .checked_sub(MOST_NAMED)
            .filter(|more| *more > 0)
            .map(|more| format!(" and {more} more"))
            .unwrap_or_default();
        lines.push(format!(
            "  {label:<12} {}{more}",
            text::inert(&names[..names.len().min(MOST_NAMED)].join(", "))
        ));
    }
    let needs = needs(overview);
    lines.extend(needs.is_empty().then(|| "  Nothing needs you.".into()));
    lines.extend(needs.iter().zip(1..).map(|(need, number)| {
        format!("  {} {need}", paint(YELLOW, format!("{:<12}", if number == 1 { "First" } else { "Then" })))
    }));
    lines.join("\n")
}

/// The inbox is in the order of what unblocks most.
fn needs(overview: &Overview) -> Vec<String> {
    let mut needs = Vec::new();
    let items: Vec<_> = overview.inbox.iter().filter(|item| !item.for_parent).collect();
    let questions = items.iter().filter(|item| item.kind == InboxKind::Question).count();
    let mut has_named_questions = false;
    for item in items.iter().filter(|item| item.kind != InboxKind::Notice) {
        if item.kind != InboxKind::Question {
            let name = overview.tasks.iter().find(|task| task.id == item.task).map_or("", |task| &task.name);
            needs.push(format!("item {}, {name}: {}", item.id, show::headline(&item.text, 100)));
        } else if !std::mem::replace(&mut has_named_questions, true) {
            needs.push(format!("{}: `coppice answer`", text::count(questions, "question")));
        }
    }
    if needs.len() > MOST_NAMED {
        let more = needs.split_off(MOST_NAMED).len();
        needs.push(format!("{}: `coppice inbox`", text::count(more, "more item")));
    }
    let reviews = overview.tasks.iter().filter(|task| task.state == State::Review).count();
    needs.extend(
        (reviews > 0).then(|| format!("{} in review: `coppice review`", text::count(reviews, "task"))),
    );
    let notices = items.iter().filter(|item| item.kind == InboxKind::Notice).count();
    needs.extend((notices > 0).then(|| format!("{}: `coppice inbox`", text::count(notices, "notice"))));
    needs
}
