//! What differs between two commits or trees. Only plumbing is used, which the user's pager,
//! colour and external diff settings do not affect.

use std::collections::HashMap;

use crate::objects::Objects;
use crate::run::git;
use crate::{Repo, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub path: String,
    pub kind: ChangeKind,
    /// Absent where there is no such file, or it is a submodule.
    pub old_blob: Option<String>,
    pub new_blob: Option<String>,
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

/// The hunks of a unified diff between two texts.
pub fn text_diff(old: &str, new: &str) -> Result<String> {
    let patch = git2::Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, None)
        .and_then(|mut patch| patch.to_buf());
    let patch = patch.map_err(std::io::Error::other)?;
    Ok(String::from_utf8_lossy(&patch)
        .split_inclusive('\n')
        .skip_while(|line| !line.starts_with("@@"))
        .collect())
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
            let words: Vec<_> = raw[1..].split(' ').collect();
            let blob = |side: usize| {
                words
                    .get(side + 2)
                    .filter(|_| !matches!(words[side], "000000" | "160000"))
                    .map(|id| (*id).to_owned())
            };
            changes.push(Change {
                path: fields.next().unwrap_or_default(),
                kind,
                old_blob: blob(0),
                new_blob: blob(1),
                lines: None,
            });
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

    /// `None` if it is larger than `most` bytes.
    pub fn blob(&self, id: &str, most: usize) -> Result<Option<Vec<u8>>> {
        if let Ok(blob) = Objects::of(self).and_then(|objects| objects.blob(id, most)) {
            return Ok(blob);
        }
        let fits =
            git(&self.root, &["cat-file", "-s", id]).text()?.parse().is_ok_and(|size: usize| size <= most);
        fits.then(|| git(&self.root, &["cat-file", "blob", id]).bytes()).transpose()
    }

    /// The file at `path` in `commit`, if there is one.
    pub fn file(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        if let Ok(file) = Objects::of(self).and_then(|objects| objects.file(commit, path)) {
            return Ok(file);
        }
        let output = git(&self.root, &["cat-file", "blob", &format!("{commit}:{path}")]).output()?;
        Ok(output.status.success().then_some(output.stdout))
    }

    /// Whether the main checkout has an uncommitted change to this file, or has it untracked.
    pub fn is_edited(&self, path: &str) -> Result<bool> {
        let status = git(&self.root, &["status", "--porcelain", "--untracked-files=all", "--", path]);
        Ok(self.root.join(path).exists() && !status.env("GIT_LITERAL_PATHSPECS", "1").bytes()?.is_empty())
    }

    /// Those of `paths` for which the main checkout's `.gitattributes` turns `name` on or off.
    pub fn attribute<'a>(
        &self,
        name: &str,
        paths: impl Iterator<Item = &'a str>,
    ) -> Result<HashMap<String, bool>> {
        let mut found = HashMap::new();
        for paths in paths.collect::<Vec<_>>().chunks(500) {
            let fields = git(&self.root, &["check-attr", "-z", name, "--"]).args(paths).fields()?;
            let said = fields.chunks_exact(3).filter(|entry| entry[2] != "unspecified");
            found.extend(said.map(|entry| (entry[0].clone(), matches!(&*entry[2], "set" | "true"))));
        }
        Ok(found)
    }

    /// A unified diff of `paths`, or of everything.
    pub fn patch(&self, base: &str, head: &str, paths: &[String]) -> Result<String> {
        let asked = git(&self.root, &["diff-tree", "-r", "-M", "-p", base, head, "--"]);
        let patch = asked.args(paths).env("GIT_LITERAL_PATHSPECS", "1").bytes()?;
        Ok(String::from_utf8(patch)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn libgit2_finds_the_changes_that_git_does() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let run = |line: &str| {
            let command = git(root, &line.split(' ').collect::<Vec<_>>());
            let alone = command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
            alone.by_coppice("AUTHOR").by_coppice("COMMITTER").text().unwrap()
        };
        let commit = |files: &[(&str, &str)]| {
            run("rm -rfq --ignore-unmatch .");
            for (path, text) in files {
                fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
                fs::write(root.join(path), text).unwrap();
            }
            run("add --all");
            run("commit -qm Files");
            run("rev-parse HEAD")
        };
        run("init -q --object-format=sha1");
        let same = [("same/file", "0"), ("a/b/same", "1"), ("grows/same", "2")];
        let before = [("a/b/edited", "3\n"), ("a/moved", "4"), ("becomes-a-folder", "5"), ("gone/file", "6")];
        let after =
            [("a/b/edited", "7\n"), ("c/moved", "4"), ("becomes-a-folder/file", "8"), ("grows/new", "9")];
        let base = commit(&[&same[..], &before].concat());
        let head = commit(&[&same[..], &after].concat());

        let repo = Repo { root: root.into(), common: root.join(".git") };
        let changes = Objects::of(&repo).unwrap().changes(&base, &head).unwrap();
        assert_eq!(changes.len(), 6);
        assert_eq!(changes, repo.changes_by_program(&base, &head).unwrap());
    }
}
