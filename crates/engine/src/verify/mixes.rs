//! Sorts a submission's changes into tests and code, to make the two mixes of old and new that give evidence.

use coppice_core::evidence::{is_test_path, only_adds, rust};
use coppice_git::{Change, ChangeKind, Repo, Result, Take};
use ignore::gitignore::GitignoreBuilder;

const LARGEST_FILE: usize = 4 * 1024 * 1024;

#[derive(Default)]
pub struct Mixes {
    /// What to change in the base to give it the submission's tests.
    pub new_tests: Vec<(String, Take)>,
    /// What to change in the submission to give it the base's tests.
    pub old_tests: Vec<(String, Take)>,
    pub adds_tests: bool,
    /// It has tests inside a new source file, which cannot be run without that file's code.
    pub has_tests_in_new_code: bool,
    /// It deletes a source file with tests inside, which cannot be run without that file's code.
    pub drops_tested_code: bool,
    /// A file that had tests was changed at all. An added line can switch a test off.
    pub touches_tests: bool,
    /// Lines of existing tests were changed or removed.
    pub rewrites_tests: bool,
}

/// `patterns` are the project's own for the files that are tests.
pub fn sort(repo: &Repo, base: &str, head: &str, patterns: Option<&[String]>) -> Result<Mixes> {
    let mut own = GitignoreBuilder::new("");
    for pattern in patterns.unwrap_or_default() {
        own.add_line(None, pattern).map_err(std::io::Error::other)?;
    }
    let own = own.build().map_err(std::io::Error::other)?;
    let is_test = |path: &str| match patterns {
        Some(_) => own.matched_path_or_any_parents(path, false).is_ignore(),
        None => is_test_path(path),
    };
    let read = |blob: &Option<String>| -> Result<Option<Vec<u8>>> {
        blob.as_ref()
            .map(|id| Ok(repo.blob(id, LARGEST_FILE)?.unwrap_or_else(|| id.clone().into_bytes())))
            .transpose()
    };

    let mut mixes = Mixes::default();
    for Change { path, kind, old_blob, new_blob, .. } in repo.changes(base, head)? {
        let sides = match kind {
            ChangeKind::Renamed(from) => vec![(from, old_blob, None), (path, None, new_blob)],
            _ => vec![(path, old_blob, new_blob)],
        };
        for (path, old, new) in sides {
            if is_test(&path) {
                mixes.add_file(path, read(&old)?, read(&new)?);
            } else if path.ends_with(".rs") {
                let split = |bytes: Vec<u8>| rust::split(&String::from_utf8_lossy(&bytes));
                mixes.add_inline(path, read(&old)?.map(split), read(&new)?.map(split));
            }
        }
    }
    Ok(mixes)
}

impl Mixes {
    fn note(&mut self, old: &[u8], new: &[u8]) {
        self.adds_tests |= !only_adds(new, old);
        self.touches_tests |= !old.is_empty();
        self.rewrites_tests |= !only_adds(old, new);
    }

    fn add_file(&mut self, path: String, old: Option<Vec<u8>>, new: Option<Vec<u8>>) {
        self.note(&old.unwrap_or_default(), &new.unwrap_or_default());
        self.new_tests.push((path.clone(), Take::Other));
        self.old_tests.push((path, Take::Other));
    }

    fn add_inline(&mut self, path: String, old: Option<rust::Parts>, new: Option<rust::Parts>) {
        match (old, new) {
            (Some(old), Some(new)) if old.tests != new.tests => {
                self.note(old.tests.as_bytes(), new.tests.as_bytes());
                self.new_tests.push((path.clone(), Take::Text(rust::join(&old, &new))));
                self.old_tests.push((path, Take::Text(rust::join(&new, &old))));
            }
            (None, Some(new)) => self.has_tests_in_new_code |= !new.tests.is_empty(),
            (Some(old), None) => self.drops_tested_code |= !old.tests.is_empty(),
            _ => {}
        }
    }
}
