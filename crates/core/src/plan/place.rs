//! Where a task's plan is: a file, or one part of a file, as in `tasks.json#master.3`.

use crate::Split;

const EXTENSIONS: [&str; 6] = [".md", ".markdown", ".json", ".jsonl", ".csv", ".tsv"];
/// The part that is all of a spec.
pub const ALL: &str = "all";
/// What the parts that `--split item` makes begin with.
pub const ITEM: &str = "item-";

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place<'a> {
    pub file: &'a str,
    pub part: Option<&'a str>,
}

impl<'a> Place<'a> {
    /// A file's own name may have a `#`, as `C# notes.md` has.
    pub fn of(place: &'a str) -> Self {
        let mut marks = place.match_indices('#').map(|(at, _)| at);
        match marks.find(|at| is_backlog_file(&place[..*at]) && !place[*at..].contains('/')) {
            Some(at) => Self { file: &place[..at], part: Some(&place[at + 1..]) },
            None => Self { file: place, part: None },
        }
    }

    /// How finely its file was split.
    pub fn split(self) -> Split {
        match self.part {
            None | Some(ALL) => Split::None,
            Some(part) if part.starts_with(ITEM) => Split::Item,
            Some(_) => Split::Section,
        }
    }

    /// Whether the two are different cuts of one file, and so may be the same work.
    pub fn overlaps(self, other: Self) -> bool {
        self.file == other.file
            && self != other
            && (self.split() != other.split() || self.split() == Split::None)
    }
}

pub fn has_extension(name: &str, extension: &str) -> bool {
    name.to_lowercase().ends_with(extension)
}

pub fn is_backlog_file(name: &str) -> bool {
    EXTENSIONS.iter().any(|extension| has_extension(name, extension))
}
