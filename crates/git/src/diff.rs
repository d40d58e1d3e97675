//! What differs between two commits or trees. Only plumbing is used, which the user's pager,
//! colour and external diff settings do not affect.

use crate::Repo;
use crate::objects::Objects;
use crate::run::{Result, git};

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub path: String,
    pub kind: ChangeKind,
    /// Added and deleted; `None` for a binary file.
    pub lines: Option<(u32, u32)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    /// From this path.
    Renamed(String),
}

impl Repo {
    pub fn merge_base(&self, left: &str, right: &str) -> Result<Option<String>> {
        match Objects::of(self).and_then(|objects| objects.merge_base(left, right)) {
            Ok(base) => Ok(Some(base)),
            Err(_) => git(&self.root, &["merge-base", left, right]).optional(),
        }
    }

    pub fn changes(&self, base: &str, head: &str) -> Result<Vec<Change>> {
        Objects::of(self)
            .and_then(|objects| objects.changes(base, head))
            .or_else(|_| self.changes_by_program(base, head))
    }

    fn changes_by_program(&self, base: &str, head: &str) -> Result<Vec<Change>> {
        let asked = ["diff-tree", "-r", "-M", "-z", "--raw", "--numstat", base, head];
        let mut fields = git(&self.root, &asked).fields()?.into_iter().peekable();
        let mut changes = Vec::new();
        while let Some(raw) = fields.next_if(|field| field.starts_with(':')) {
            let kind = match raw.rsplit(' ').next().and_then(|status| status.chars().next()) {
                Some('A') => ChangeKind::Added,
                Some('D') => ChangeKind::Deleted,
                Some('R') => ChangeKind::Renamed(fields.next().unwrap_or_default()),
                _ => ChangeKind::Modified,
            };
            changes.push(Change { path: fields.next().unwrap_or_default(), kind, lines: None });
        }
        for change in &mut changes {
            let counts = fields.next().unwrap_or_default();
            let mut numbers = counts.split('\t').map(|number| number.parse().ok());
            change.lines = numbers.next().flatten().zip(numbers.next().flatten());
            if matches!(change.kind, ChangeKind::Renamed(_)) {
                fields.nth(1);
            }
        }
        Ok(changes)
    }

    /// A unified diff of `paths`, or of everything.
    pub fn patch(&self, base: &str, head: &str, paths: &[String]) -> Result<String> {
        let asked = git(&self.root, &["diff-tree", "-r", "-M", "-p", base, head, "--"]);
        let patch = asked.args(paths).env("GIT_LITERAL_PATHSPECS", "1").bytes()?;
        Ok(String::from_utf8_lossy(&patch).into_owned())
    }
}
