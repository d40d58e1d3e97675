//! Reads objects by id with libgit2, which saves starting a process.
//!
//! It is given the object store alone, so no setting or extension of the repository can mislead
//! it, and what it writes stays in memory. Any error here means "ask the `git` program":
//! SHA-256 ids, a shallow history and a partial clone's missing blobs all end that way.

use std::collections::{HashMap, HashSet};

use git2::{Delta, DiffFindOptions, ObjectType, Odb, Oid, Patch, Repository, Tree};

use crate::{Change, ChangeKind, Repo};

type Result<T> = std::result::Result<T, git2::Error>;

/// As in git: past this many candidates, only exact renames are found.
const RENAME_LIMIT: usize = 1000;

pub struct Objects(Repository);

impl Objects {
    pub fn of(repo: &Repo) -> Result<Self> {
        let store = Odb::new()?;
        store.add_disk_alternate(&repo.common.join("objects").to_string_lossy())?;
        store.add_new_mempack_backend(1000)?;
        Repository::from_odb(store).map(Self)
    }

    fn tree(&self, id: &str) -> Result<Tree<'_>> {
        self.0.find_object(Oid::from_str(id)?, None)?.peel_to_tree()
    }

    pub fn merge_base(&self, left: &str, right: &str) -> Result<String> {
        Ok(self.0.merge_base(Oid::from_str(left)?, Oid::from_str(right)?)?.to_string())
    }

    pub fn blob(&self, id: &str, most: usize) -> Result<Option<Vec<u8>>> {
        let id = Oid::from_str(id)?;
        (self.0.odb()?.read_header(id)?.0 <= most)
            .then(|| Ok(self.0.find_blob(id)?.content().to_vec()))
            .transpose()
    }

    pub fn tree_id(&self, commit: &str) -> Result<String> {
        Ok(self.tree(commit)?.id().to_string())
    }

    pub fn parent(&self, commit: &str) -> Result<String> {
        Ok(self.0.find_commit(Oid::from_str(commit)?)?.parent_id(0)?.to_string())
    }

    pub fn blob_at(&self, commit: &str, path: &str) -> Option<String> {
        Some(self.tree(commit).ok()?.get_path(path.as_ref()).ok()?.id().to_string())
    }

    /// `None` if the commit has no such file.
    pub fn file(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        // A name such as `HEAD` or `beef` is not an id.
        if commit.len() != 40 {
            return Err(git2::Error::from_str("not an id"));
        }
        match self.tree(commit)?.get_path(path.as_ref()) {
            Ok(entry) => Ok(Some(self.0.find_blob(entry.id())?.content().to_vec())),
            Err(_) if self.tree(commit)?.get_name(path.split('/').next().unwrap_or(path)).is_none() => {
                Ok(None)
            }
            Err(cause) => Err(cause),
        }
    }

    /// Each path that differs, with its old and its new blob. No file is read, so a rename is two paths.
    pub fn edits(&self, from: &str, to: &str) -> Result<HashMap<String, [Option<String>; 2]>> {
        let [old, new] = self.unshared(&self.tree(from)?, &self.tree(to)?, 16)?;
        let diff = self.0.diff_tree_to_tree(Some(&old), Some(&new), None)?;
        let edit = |delta: git2::DiffDelta| {
            let path =
                String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default()).into_owned();
            (
                path,
                [delta.old_file(), delta.new_file()].map(|file| file.exists().then(|| file.id().to_string())),
            )
        };
        Ok(diff.deltas().map(edit).collect())
    }

    /// Whether two commits merge with no file to be merged.
    pub fn are_apart(&self, left: &str, right: &str) -> Result<bool> {
        let base = self.tree(&self.merge_base(left, right)?)?;
        let left = self.tree(left)?;
        let right = self.tree(right)?;
        Ok(self.changed_paths(&base, &left)?.is_disjoint(&self.changed_paths(&base, &right)?)
            && !self.0.merge_trees(&base, &left, &right, None)?.has_conflicts())
    }

    fn changed_paths(&self, old: &Tree, new: &Tree) -> Result<HashSet<Vec<u8>>> {
        let [old, new] = self.unshared(old, new, 16)?;
        let diff = self.0.diff_tree_to_tree(Some(&old), Some(&new), None)?;
        Ok(diff.deltas().filter_map(|delta| delta.new_file().path_bytes().map(Vec::from)).collect())
    }

    /// The two trees without the entries that they share, `depth` folders down. libgit2 would read
    /// every folder of both, so a diff would cost as much as the repository is large.
    fn unshared(&self, old: &Tree, new: &Tree, depth: u32) -> Result<[Tree<'_>; 2]> {
        let mut sides = [self.0.treebuilder(Some(old))?, self.0.treebuilder(Some(new))?];
        for before in old {
            let name = before.name_bytes();
            let after = new.get_name_bytes(name).filter(|after| after.filemode() == before.filemode());
            let Some(after) = after else { continue };
            if before.id() == after.id() {
                sides.iter_mut().try_for_each(|side| side.remove(name))?;
            } else if depth > 0 && before.kind() == Some(ObjectType::Tree) {
                let old = self.0.find_tree(before.id())?;
                let new = self.0.find_tree(after.id())?;
                for (side, inner) in sides.iter_mut().zip(self.unshared(&old, &new, depth - 1)?) {
                    side.insert(name, inner.id(), before.filemode())?;
                }
            }
        }
        Ok([self.0.find_tree(sides[0].write()?)?, self.0.find_tree(sides[1].write()?)?])
    }

    pub fn changes(&self, base: &str, head: &str) -> Result<Vec<Change>> {
        let [old, new] = self.unshared(&self.tree(base)?, &self.tree(head)?, 16)?;
        let mut diff = self.0.diff_tree_to_tree(Some(&old), Some(&new), None)?;
        diff.find_similar(Some(DiffFindOptions::new().renames(true).rename_limit(RENAME_LIMIT)))?;
        let mut changes = Vec::new();
        for index in 0..diff.deltas().len() {
            let patch = Patch::from_diff(&diff, index)?.ok_or_else(|| git2::Error::from_str("no patch"))?;
            let delta = patch.delta();
            let (_, additions, deletions) = patch.line_stats()?;
            let name = |file: git2::DiffFile| {
                String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned()
            };
            let blob = |file: git2::DiffFile| {
                (file.exists() && file.mode() != git2::FileMode::Commit).then(|| file.id().to_string())
            };
            changes.push(Change {
                old_blob: blob(delta.old_file()),
                new_blob: blob(delta.new_file()),
                path: name(delta.new_file()),
                kind: match delta.status() {
                    Delta::Added => ChangeKind::Added,
                    Delta::Deleted => ChangeKind::Deleted,
                    Delta::Renamed => ChangeKind::Renamed(name(delta.old_file())),
                    Delta::Modified => ChangeKind::Modified,
                    _ => return Err(git2::Error::from_str("an unusual change")),
                },
                lines: (!delta.flags().is_binary()).then_some((additions as u32, deletions as u32)),
            });
        }
        // libgit2 shows a file that became a link as two changes to one path.
        match changes.windows(2).any(|pair| pair[0].path == pair[1].path) {
            true => Err(git2::Error::from_str("a change of type")),
            false => Ok(changes),
        }
    }
}
