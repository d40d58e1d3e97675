//! Rules out most tasks without starting git, so that one commit on a target does not cost a process for each.
//! Whatever cannot be told here counts as possible, and is put to git.

use std::collections::{HashMap, HashSet};

use crate::lines::{self, Lines};
use crate::objects::Objects;
use crate::{Repo, Result};

const LARGEST: usize = 8 * 1024 * 1024;

type Edits = HashMap<String, [Option<String>; 2]>;

/// It remembers what it has read, for the next task.
pub struct Screen {
    objects: Option<Objects>,
    edits: HashMap<(String, String), Option<Edits>>,
}

impl Repo {
    pub fn screen(&self) -> Screen {
        Screen { objects: Objects::of(self).ok(), edits: HashMap::new() }
    }

    /// The commits between two of a branch's tips.
    pub fn commits_between(&self, from: &str, to: &str) -> Result<Vec<String>> {
        let listed = crate::run::git(&self.root, &["rev-list", to, &format!("^{from}")]).text()?;
        Ok(listed.lines().map(str::to_owned).collect())
    }
}

impl Screen {
    fn edits(&mut self, from: &str, to: &str) -> Option<Edits> {
        let objects = self.objects.as_ref()?;
        self.edits.entry((from.into(), to.into())).or_insert_with(|| objects.edits(from, to).ok()).clone()
    }

    fn merge(&self, sides: [&Option<String>; 3]) -> Option<Lines> {
        let read = |side: &Option<String>| self.objects.as_ref()?.blob(side.as_ref()?, LARGEST).ok()?;
        Some(lines::merge(&read(sides[0])?, &read(sides[1])?, &read(sides[2])?))
    }

    /// Whether merging `head` into `tip` may conflict, other than by lines that both added to a file for which `keeps_both`.
    pub fn may_conflict(&mut self, tip: &str, head: &str, keeps_both: impl Fn(&str) -> bool) -> bool {
        let mut look = || {
            let base = self.objects.as_ref()?.merge_base(tip, head).ok()?;
            let ours = self.edits(&base, tip)?;
            let conflicts = |(path, [before, theirs]): (&String, &[Option<String>; 2])| match ours.get(path) {
                Some([_, own]) if own != theirs => match self.merge([before, own, theirs]) {
                    Some(Lines::Clean(_)) => false,
                    Some(Lines::BothAdded(_)) => !keeps_both(path),
                    _ => true,
                },
                _ => false,
            };
            Some(self.objects.as_ref()?.edits(&base, head).ok()?.iter().any(conflicts))
        };
        look().unwrap_or(true)
    }

    /// Whether any of `own`, the newest first, may be among `arrived`, which end at `to`: as it is, picked or squashed.
    pub fn may_have_arrived(&mut self, own: &[String], arrived: &[String], to: &str) -> bool {
        let mut look = || {
            let newest = own.first()?;
            let mut copies = Vec::new();
            for commit in arrived {
                copies.push(self.edits(&self.objects.as_ref()?.parent(commit).ok()?, commit)?);
            }
            let objects = self.objects.as_ref()?;
            for commit in own {
                let edits = objects.edits(&objects.parent(commit).ok()?, commit).ok()?;
                let paths: HashSet<_> = edits.keys().collect();
                let is_copy = |copy: &Edits| {
                    paths == copy.keys().collect() && self.has_all(&edits, |path| copy[path][1].clone())
                };
                if arrived.contains(commit) || copies.iter().any(is_copy) {
                    return Some(true);
                }
            }
            let whole = objects.edits(&objects.merge_base(to, newest).ok()?, newest).ok()?;
            let is_touched = copies.iter().any(|copy| copy.keys().any(|path| whole.contains_key(path)));
            Some(is_touched && self.has_all(&whole, |path| objects.blob_at(to, path)))
        };
        !own.is_empty() && look().unwrap_or(true)
    }

    /// Whether the files that `blob_of` gives may have all of these edits in them.
    fn has_all(&self, edits: &Edits, blob_of: impl Fn(&str) -> Option<String>) -> bool {
        edits.iter().all(|(path, [before, after])| {
            let there = blob_of(path);
            let text = |blob: &Option<String>| self.objects.as_ref()?.blob(blob.as_ref()?, LARGEST).ok()?;
            let Some([before, after, there]) =
                text(before).zip(text(after)).zip(text(&there)).map(|((a, b), c)| [a, b, c])
            else {
                return there.is_some() == after.is_some() && (there == *after || before.is_some());
            };
            let lines = |text: &[u8]| {
                text.split(|byte| *byte == b'\n')
                    .map(|line| line.trim_ascii().to_vec())
                    .collect::<HashSet<_>>()
            };
            (&lines(&after) - &lines(&before)).is_subset(&lines(&there))
        })
    }
}
