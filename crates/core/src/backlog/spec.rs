//! A folder that specifies one feature, as spec-kit, Kiro and OpenSpec make: some documents, and a `tasks.md`.

use super::outline::Outline;
use super::{ALL, Item, checklist, place};
use crate::plan::Status;
use crate::{Split, text};

pub const TASKS: &str = "tasks.md";
/// The documents may be uncommitted, so a task is given their text, up to this much.
const LONGEST_DOCUMENTS: usize = 200_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    SpecKit,
    Kiro,
    OpenSpec,
}

impl Kind {
    /// Each has one document that comes first.
    pub fn of(has_file: impl Fn(&str) -> bool) -> Option<Self> {
        let firsts = [
            ("proposal.md", Self::OpenSpec),
            ("spec.md", Self::SpecKit),
            ("requirements.md", Self::Kiro),
            ("bugfix.md", Self::Kiro),
        ];
        firsts.into_iter().find(|(name, _)| has_file(name)).map(|(_, kind)| kind)
    }

    /// A feature of spec-kit's is too large for one review, and each of its stories is meant to stand alone.
    pub fn usual_split(self) -> Split {
        if self == Self::SpecKit { Split::Section } else { Split::None }
    }
}

pub struct Document {
    pub path: String,
    /// `None` if it is not text, or is very long.
    pub text: Option<String>,
}

/// `file` is its `tasks.md`, and `name` its folder's.
pub fn read(
    file: &str,
    name: &str,
    tasks: Option<&str>,
    documents: &[Document],
    split: Split,
) -> Result<Vec<Item>, String> {
    let name = name.replace(['-', '_'], " ");
    let mut letters = name.chars();
    let name: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let whole = |status| Item {
        place: place(file, ALL),
        id: name.clone(),
        title: text::one_line(&name, 200),
        status,
        ..Item::default()
    };
    let mut items = match tasks {
        None => return Ok(vec![whole(Status::Draft)]),
        Some(tasks) if split == Split::None => {
            let status =
                if checklist::is_ticked(&Outline::read(tasks).boxes) { Status::Done } else { Status::Ready };
            let text = format!(
                "# {name}\n\nDo what is not yet ticked in {file}. Coppice ticks the boxes.\n\n{}\n",
                tasks.trim()
            );
            vec![Item { text, ..whole(status) }]
        }
        Some(tasks) => {
            let named =
                |item: Item| Item { title: text::one_line(&format!("{name}: {}", item.title), 200), ..item };
            checklist::read(file, tasks, split)?.into_iter().map(named).collect()
        }
    };
    let documents = describe(documents);
    items.iter_mut().filter(|item| item.status != Status::Done).for_each(|item| item.text += &documents);
    Ok(items)
}

fn describe(documents: &[Document]) -> String {
    let mut described = String::new();
    for Document { path, text } in documents {
        described += &match text.as_deref().filter(|text| described.len() + text.len() <= LONGEST_DOCUMENTS) {
            Some(text) => format!("\n---\n\n{path} belongs with it:\n\n{}\n", text.trim()),
            None => format!("\n---\n\n{path} belongs with it too.\n"),
        };
    }
    described
}
