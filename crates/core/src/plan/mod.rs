//! Reads a Markdown plan as people write it: its title, its status, what it depends on, and the front
//! matter keys that are Coppice's own. Other keys are ignored.

mod dependencies;
pub(crate) mod front_matter;
mod index;
mod marking;
mod notes;
mod outline;
pub(crate) mod place;
pub mod select;
mod status;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

pub use dependencies::{Dependency, Kind};
use front_matter::FrontMatter;
pub use index::Index;
pub use marking::mark_done;
pub(crate) use marking::mark_stated;
use outline::Outline;
pub use status::Status;

use crate::text::{self, NotText};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    pub title: String,
    /// The whole file, decoded.
    pub text: String,
    /// What other plans may call it.
    pub id: Option<String>,
    pub status: Status,
    /// It looks like a README, a template or a note.
    pub is_note: bool,
    pub dependencies: Vec<Dependency>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub writes: Vec<String>,
    pub resources: Vec<String>,
    pub needs_human: bool,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum NotAPlan {
    #[error("the file is empty")]
    Empty,
    #[error("the file is {0}")]
    NotText(#[from] NotText),
    #[error("`{key}` in its front matter is not valid YAML: {why}")]
    FrontMatter { key: String, why: String },
}

pub fn is_plan_file(name: &str) -> bool {
    let name = name.to_lowercase();
    !name.starts_with('.') && (name.ends_with(".md") || name.ends_with(".markdown"))
}

/// Natural order: 1.9 before 1.10, whatever the letter case.
pub fn order(left: &str, right: &str) -> Ordering {
    alphanumeric_sort::compare_str(left.to_lowercase(), right.to_lowercase()).then_with(|| left.cmp(right))
}

/// `stem` is the file's name without its extension: the title of a plan that has no heading.
pub fn parse(stem: &str, bytes: &[u8]) -> Result<Plan, NotAPlan> {
    let text = text::decode(bytes)?;
    if text.trim().is_empty() {
        return Err(NotAPlan::Empty);
    }
    let (front, body) = front_matter::split(&text);
    let mut front = FrontMatter::read(front);
    front.correct_keys();
    let matters =
        |key: &str| dependencies::is_key(key) || ["status", "agent", "writes", "resources"].contains(&key);
    if let Some((key, why)) = front.broken.iter().find(|(key, _)| matters(key)).cloned() {
        return Err(NotAPlan::FrontMatter { key, why });
    }
    let outline = Outline::read(body);
    let title = front.text("title").filter(|title| !title.is_empty());
    let stated_id =
        outline.fields(&["id", "planid", "taskid"]).into_iter().find(|(line, _)| line.is_in_header);
    Ok(Plan {
        title: text::one_line(title.as_deref().or(outline.title()).unwrap_or(stem), 200),
        id: front.text("id").or(stated_id.map(|(_, id)| id)),
        status: Status::of(&front, &outline, stem),
        is_note: notes::is_note(stem, &front),
        dependencies: dependencies::read(&front, &outline),
        agent: front.text("agent"),
        model: front.text("model"),
        writes: front.list("writes"),
        resources: front.list("resources"),
        needs_human: front.is_true("needshuman"),
        text,
    })
}
