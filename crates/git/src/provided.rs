//! What Coppice, a checkout hook or the setup command put in a worktree. It stays there for the agent to
//! use, and is kept out of every commit, whatever becomes of `.gitignore`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{self, fingerprint};
use crate::run::Git;
use crate::{Result, Worktree};

const RECORD: &str = "provided.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Provided {
    /// Files and folders that are never work: those that were ignored, and links to the user's own.
    pub private: BTreeSet<String>,
    /// Other new files, by their fingerprints. One that is changed becomes work.
    created: BTreeMap<String, Option<String>>,
    edited: BTreeMap<String, Edit>,
}

/// What setup did to a tracked file.
#[derive(Serialize, Deserialize)]
struct Edit {
    before: Entry,
    after: Entry,
    /// The file's fingerprint when it last held no uncommitted work.
    settled: Option<String>,
}

/// A file in a tree. An absent one has a mode and an id of zeros.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    mode: String,
    id: String,
}

impl Entry {
    fn is_absent(&self) -> bool {
        self.mode == "000000"
    }

    fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

/// Each path that a `diff-index` or `diff-tree` lists, with its old and its new entry.
fn differences(diff: Git) -> Result<Vec<(String, Entry, Entry)>> {
    let mut found = Vec::new();
    for pair in diff.fields()?.chunks_exact(2) {
        let words: Vec<_> = pair[0].trim_start_matches(':').split(' ').collect();
        if let [old_mode, new_mode, old_id, new_id, ..] = words[..] {
            let entry = |mode: &str, id: &str| Entry { mode: mode.into(), id: id.into() };
            found.push((pair[1].clone(), entry(old_mode, old_id), entry(new_mode, new_id)));
        }
    }
    Ok(found)
}

impl Provided {
    pub fn is_empty(&self) -> bool {
        self.private.is_empty() && self.created.is_empty() && self.edited.is_empty()
    }

    /// Whether a file that the base does not have is one of these.
    pub fn covers(&self, worktree: &Worktree, path: &str) -> bool {
        let path = path.trim_end_matches('/');
        let mut places = Path::new(path).ancestors().filter_map(Path::to_str);
        places.any(|place| self.private.contains(place))
            || self.created.get(path).is_some_and(|made| *made == fingerprint(&worktree.path.join(path)))
    }

    pub fn has_edited(&self, path: &str) -> bool {
        self.edited.contains_key(path)
    }

    /// Whether a tracked file differs from HEAD only by what setup did to it.
    pub fn explains(&self, worktree: &Worktree, path: &str) -> bool {
        self.edited.get(path).is_some_and(|edit| edit.settled == fingerprint(&worktree.path.join(path)))
    }

    /// Takes all of these out of what an index changes from `base`. Returns whether there were any.
    pub fn take_out(&self, worktree: &Worktree, index: Option<&Path>, base: &str) -> Result<bool> {
        let diff = worktree.git(&["diff-index", "--cached", "--raw", "-z", "--no-renames", base, "--"]);
        let mut updates = String::new();
        for (path, old, new) in differences(diff.index(index))? {
            let wanted = match self.edited.get(&path) {
                Some(edit) if new == edit.after => old,
                Some(edit) if old == edit.before => edit.undo_in(worktree, &new)?,
                _ if old.is_absent() && self.covers(worktree, &path) => old,
                _ => continue,
            };
            if wanted != new {
                updates += &format!("{} {}\t{path}\0", wanted.mode, wanted.id);
            }
        }
        if updates.is_empty() {
            return Ok(false);
        }
        worktree.git(&["update-index", "-z", "--index-info"]).index(index).input(updates)?.run()?;
        Ok(true)
    }
}

impl Edit {
    /// The agent's version of the file without this edit. If the two overlap, it is the agent's as it stands.
    fn undo_in(&self, worktree: &Worktree, agents: &Entry) -> Result<Entry> {
        let sides = [agents, &self.after, &self.before];
        if !sides.iter().all(|side| side.is_file()) {
            return Ok(agents.clone());
        }
        let folder = tempfile::tempdir_in(worktree.notes()?)?;
        let mut merge = worktree.git(&["merge-file", "--quiet", "--stdout"]);
        for (number, side) in sides.iter().enumerate() {
            let blob = worktree.git(&["cat-file", "blob", &side.id]).output()?;
            // Garbage collection takes setup's version after some weeks.
            if !blob.status.success() {
                return Ok(agents.clone());
            }
            let file = folder.path().join(number.to_string());
            fs::write(&file, blob.stdout)?;
            merge = merge.args([file]);
        }
        let merged = merge.output()?;
        if !merged.status.success() {
            return Ok(agents.clone());
        }
        let id = worktree.git(&["hash-object", "-w", "--stdin"]).input(merged.stdout)?.text()?;
        let mode = if agents.mode == self.after.mode { &self.before.mode } else { &agents.mode };
        Ok(Entry { mode: mode.clone(), id })
    }
}

impl Worktree {
    pub(crate) fn provided(&self) -> Result<Provided> {
        match fs::read(self.notes()?.join(RECORD)) {
            Ok(json) => Ok(serde_json::from_slice(&json).map_err(std::io::Error::from)?),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(Provided::default()),
            Err(cause) => Err(cause.into()),
        }
    }

    pub(crate) fn save_provided(&self, provided: &Provided) -> Result<()> {
        let folder = self.notes()?;
        fs::create_dir_all(&folder)?;
        let fresh = folder.join(RECORD).with_extension("new");
        fs::write(&fresh, serde_json::to_vec(provided).map_err(std::io::Error::from)?)?;
        Ok(fs::rename(fresh, folder.join(RECORD))?)
    }

    /// Records everything that is here and not in the index. Call it before anyone works here.
    /// The `copied` files are the user's own, whether or not they are ignored here.
    pub fn record_provided(&self, copied: &[String]) -> Result<()> {
        let copied: BTreeSet<_> = copied.iter().map(|path| Path::new(path.as_str())).collect();
        let mut provided = Provided::default();
        let mut has_edits = false;
        for (state, path) in self.status(&["--ignored=matching"])? {
            let path = path.trim_end_matches('/').to_owned();
            let is_copied = || Path::new(&path).ancestors().any(|place| copied.contains(place));
            if state == "!!" || (state == "??" && is_copied()) {
                provided.private.insert(path);
            } else if state == "??" {
                provided.created.insert(path.clone(), fingerprint(&self.path.join(path)));
            } else {
                has_edits |= !state.ends_with(' ');
            }
        }
        if has_edits {
            let before = self.staged_tree()?;
            let after = self.with_spare_index(|index| {
                self.git(&["add", "--update", "--sparse", "--", "."]).index(Some(index)).run()?;
                self.git(&["write-tree"]).index(Some(index)).text()
            })?;
            let diff = self.git(&["diff-tree", "-r", "--raw", "-z", "--no-renames", &before, &after]);
            for (path, before, after) in differences(diff)? {
                let settled = fingerprint(&self.path.join(&path));
                provided.edited.insert(path, Edit { before, after, settled });
            }
        }
        self.save_provided(&provided)
    }

    /// Notes that all work on the files that setup edited has been committed.
    pub(crate) fn settle_provided(&self) -> Result<()> {
        let mut provided = self.provided()?;
        if provided.edited.is_empty() {
            return Ok(());
        }
        for (path, edit) in &mut provided.edited {
            edit.settled = fingerprint(&self.path.join(path));
        }
        self.save_provided(&provided)
    }

    /// Gives up the provided files that merging `commit` would change, since git would refuse to touch them.
    pub(crate) fn make_way_for(&self, commit: &str) -> Result<()> {
        let mut provided = self.provided()?;
        if provided.is_empty() {
            return Ok(());
        }
        let incoming =
            ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--merge-base", "HEAD", commit];
        for path in self.git(&incoming).fields()? {
            if provided.explains(self, &path) {
                self.git(&["checkout-index", "--force", "--index", "--", &path]).run()?;
                provided.edited.remove(&path);
            } else if provided.created.contains_key(&path) && provided.covers(self, &path) {
                files::remove(&self.path.join(&path))?;
                provided.created.remove(&path);
            }
        }
        self.save_provided(&provided)
    }
}
