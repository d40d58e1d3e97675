//! A task of Backlog.md: one Markdown file, whose front matter names others by their ids.

use super::{Item, priority, status, title};
use crate::plan::front_matter::{self, FrontMatter};

/// A project may have changed its prefix since, so `task-24.1` is `BACK-24.1`.
fn number(id: &str) -> String {
    let parts = id.rsplit('-').next().unwrap_or(id).split('.');
    parts
        .map(|part| part.parse::<u64>().map_or(part.to_owned(), |number| number.to_string()))
        .collect::<Vec<_>>()
        .join(".")
}

/// `None` if it has no id, as the folder's own readme has not.
pub fn read(file: &str, text: &str) -> Option<Item> {
    let front = FrontMatter::read(front_matter::split(text).0);
    let id = front.text("id")?;
    Some(Item {
        place: file.into(),
        title: title(&id, &front.text("title").unwrap_or_default()),
        text: text.into(),
        status: status(&front.text("status").unwrap_or_default()),
        after: front.list("dependencies").iter().map(|id| number(id)).collect(),
        parent: front.text("parenttaskid").map(|id| number(&id)),
        tag: None,
        priority: front.text("priority").and_then(|words| priority(&words)),
        id: number(&id),
    })
}
