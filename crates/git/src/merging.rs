//! Merges that touch no file. They use a scratch worktree only for its attributes and merge drivers.

use std::collections::BTreeMap;

use crate::lines::{self, Lines};
use crate::run::fields;
use crate::{Repo, Result, Worktree};

/// A larger file is left to an agent.
const LARGEST: usize = 8 * 1024 * 1024;

pub struct Merge {
    /// With markers in the files that conflict.
    pub tree: String,
    pub conflicts: Vec<Conflict>,
}

#[derive(Debug, Clone, Default)]
pub struct Conflict {
    /// Empty for a conflict that is in no one file.
    pub path: String,
    /// The mode and the blob of the base, of ours and of theirs.
    versions: [Option<(String, String)>; 3],
    /// The user has said how this file merges, so nobody else decides that.
    has_driver: bool,
}

impl Conflict {
    /// Both sides have created the file.
    pub fn is_new(&self) -> bool {
        self.versions[0].is_none()
    }

    /// The three versions, if all are ordinary files of one mode and the user has no driver for them.
    /// The base of a new file is the lines that both sides begin it with.
    pub fn texts(&self, repo: &Repo) -> Result<Option<[Vec<u8>; 3]>> {
        let [base, Some(ours), Some(theirs)] = &self.versions else { return Ok(None) };
        let is_one_mode = self.versions.iter().flatten().all(|(mode, _)| *mode == ours.0);
        if self.has_driver || !ours.0.starts_with("100") || !is_one_mode {
            return Ok(None);
        }
        let (Some(ours), Some(theirs)) = (repo.blob(&ours.1, LARGEST)?, repo.blob(&theirs.1, LARGEST)?)
        else {
            return Ok(None);
        };
        let base = match base {
            Some((_, blob)) => repo.blob(blob, LARGEST)?,
            None => Some(lines::common_start(&ours, &theirs)),
        };
        Ok(base.map(|base| [base, ours, theirs]))
    }

    /// The file with the lines of both sides, if they only added lines wherever they conflict.
    pub fn with_both(&self, repo: &Repo) -> Result<Option<Vec<u8>>> {
        Ok(match self.texts(repo)?.map(|[base, ours, theirs]| lines::merge(&base, &ours, &theirs)) {
            Some(Lines::BothAdded(text) | Lines::Clean(text)) => Some(text),
            _ => None,
        })
    }
}

impl Worktree {
    pub fn merge_commits(&self, ours: &str, theirs: &str) -> Result<Merge> {
        let mut merge = self.git(&["merge-tree", "--write-tree", "--no-messages", "-z", ours, theirs]);
        let output = merge.output()?;
        let mut listed = fields(&output.stdout).into_iter();
        let Some(tree) = listed.next().filter(|_| matches!(output.status.code(), Some(0 | 1))) else {
            return Err(merge.failure(&output));
        };
        let mut conflicts: BTreeMap<String, Conflict> = BTreeMap::new();
        for entry in listed {
            let Some((about, path)) = entry.split_once('\t') else { continue };
            let [mode, id, stage] = about.split(' ').collect::<Vec<_>>()[..] else { continue };
            let conflict = conflicts
                .entry(path.into())
                .or_insert_with(|| Conflict { path: path.into(), ..Conflict::default() });
            let index = ["1", "2"].iter().position(|known| *known == stage).unwrap_or(2);
            conflict.versions[index] = Some((mode.into(), id.into()));
        }
        if conflicts.is_empty() {
            return Ok(Merge {
                tree,
                conflicts: (!output.status.success()).then(Conflict::default).into_iter().collect(),
            });
        }
        let paths: String = conflicts.keys().map(|path| format!("{path}\0")).collect();
        let attributes = self.git(&["check-attr", "-z", "--stdin", "merge"]).input(paths)?.fields()?;
        for entry in attributes.chunks_exact(3) {
            if let Some(conflict) = conflicts.get_mut(&entry[0]) {
                conflict.has_driver = !matches!(&*entry[2], "unspecified" | "set" | "text");
            }
        }
        Ok(Merge { tree, conflicts: conflicts.into_values().collect() })
    }

    /// `tree` with these contents for files that it has, as git stores them.
    pub fn tree_with(&self, tree: &str, files: &[(String, Vec<u8>)]) -> Result<String> {
        let mut blobs = Vec::new();
        for (path, content) in files {
            blobs.push((path.as_str(), self.git(&["hash-object", "-w", "--stdin"]).input(content)?.text()?));
        }
        self.tree_with_blobs(tree, &blobs)
    }

    /// `tree` with an ordinary file changed by `edit`, which gets it as it would be checked out.
    pub fn tree_with_edit(
        &self,
        tree: &str,
        path: &str,
        edit: impl FnOnce(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<String> {
        if !self.mode_in(tree, path)?.starts_with("100") {
            return Ok(tree.into());
        }
        let Some(edited) = edit(&self.git(&["cat-file", "--filters", &format!("{tree}:{path}")]).bytes()?)
        else {
            return Ok(tree.into());
        };
        let blob = self.git(&["hash-object", "-w", "--stdin", "--path", path]).input(edited)?.text()?;
        self.tree_with_blobs(tree, &[(path, blob)])
    }

    /// `tree` with the file at `path` as it is in `other`, if both have one.
    pub fn tree_with_file_of(&self, tree: &str, path: &str, other: &str) -> Result<String> {
        if !self.mode_in(tree, path)?.starts_with("100") || !self.mode_in(other, path)?.starts_with("100") {
            return Ok(tree.into());
        }
        let blob = self.git(&["rev-parse", &format!("{other}:{path}")]).text()?;
        self.tree_with_blobs(tree, &[(path, blob)])
    }

    /// `tree` with these files as they are in this worktree.
    pub fn tree_with_own(&self, tree: &str, paths: &[String]) -> Result<String> {
        let mut blobs = Vec::new();
        for path in paths {
            // A tool that ran here may have made a link of it.
            if !self.path.join(path).canonicalize()?.starts_with(self.path.canonicalize()?) {
                return Err(crate::Error::Missing(self.path.join(path)));
            }
            blobs.push((path.as_str(), self.git(&["hash-object", "-w", "--", path]).text()?));
        }
        self.tree_with_blobs(tree, &blobs)
    }

    fn tree_with_blobs(&self, tree: &str, blobs: &[(&str, String)]) -> Result<String> {
        if blobs.is_empty() {
            return Ok(tree.into());
        }
        let mut entries = String::new();
        for (path, blob) in blobs {
            entries += &format!("{} {blob}\t{path}\0", self.mode_in(tree, path)?);
        }
        let folder = tempfile::tempdir()?;
        let index = folder.path().join("index");
        self.git(&["read-tree", tree]).index(Some(&index)).run()?;
        self.git(&["update-index", "-z", "--index-info"]).index(Some(&index)).input(entries)?.run()?;
        self.git(&["write-tree"]).index(Some(&index)).text()
    }

    /// Empty if there is no such file.
    fn mode_in(&self, tree: &str, path: &str) -> Result<String> {
        self.git(&["ls-tree", "--format=%(objectmode)", tree, "--", path])
            .env("GIT_LITERAL_PATHSPECS", "1")
            .text()
    }

    /// In a merge that is under way, resolves these files as they are in `tree`.
    pub fn resolve_from(&self, tree: &str, paths: &[String]) -> Result<()> {
        self.git(&["checkout", "--quiet", tree, "--"]).args(paths).env("GIT_LITERAL_PATHSPECS", "1").run()
    }
}

impl Repo {
    /// The tree of `work` as it would be on `base`, with both sides' lines wherever both only added some.
    pub fn replayed(&self, base: &str, work: &str) -> Result<String> {
        let here = Worktree { path: self.root.clone(), guarded: false };
        let merge = here.merge_commits(base, work)?;
        let mut files = Vec::new();
        for conflict in merge.conflicts {
            files.extend(conflict.with_both(self)?.map(|both| (conflict.path, both)));
        }
        here.tree_with(&merge.tree, &files)
    }

    /// An unsigned commit on no branch, for which no hook has run.
    pub fn trial_commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let commit = crate::run::git(
            &self.root,
            &["commit-tree", "--no-gpg-sign", "-m", message, &format!("{tree}^{{tree}}")],
        );
        let parents = parents.iter().flat_map(|parent| ["-p", parent]);
        commit.args(parents).by_coppice("AUTHOR").by_coppice("COMMITTER").text()
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        match crate::objects::Objects::of(self).and_then(|objects| objects.tree_id(commit)) {
            Ok(tree) => Ok(tree),
            Err(_) => crate::run::git(&self.root, &["rev-parse", &format!("{commit}^{{tree}}")]).text(),
        }
    }
}
