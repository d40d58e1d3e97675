//! One side's memory of a folder, and what has changed in it since.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Name;

/// What can be fetched or built again, and may be far larger than the work.
const CACHES: &str = "node_modules .cache .npm .pnpm-store .yarn .bun .nvm .cargo .rustup .m2 .gradle .venv \
    __pycache__ go/pkg .local/lib .local/share/pnpm .local/share/uv";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The files that git does not ignore.
    Worktree,
    /// The agent's home, which has its conversation.
    Home,
    /// The objects and refs of the private git folder, and a bundle of its commits.
    Git,
    /// Prompts and messages.
    Prompts,
    /// The folder of a pipeline's steps.
    Shared,
}

impl Kind {
    pub fn comes_from_pod(self) -> bool {
        self != Self::Prompts
    }

    pub fn goes_to_pod(self) -> bool {
        !matches!(self, Self::Home | Self::Git)
    }

    /// Whether a folder or a file is looked at.
    pub fn has(self, path: &Path) -> bool {
        match self {
            Self::Worktree | Self::Home => !CACHES.split_whitespace().any(|cache| path.ends_with(cache)),
            Self::Git => {
                let kept =
                    ["objects", "refs", "logs/refs/stash", "packed-refs", "HEAD", "whole", "commits.bundle"];
                kept.iter().any(|kept| path.starts_with(kept) || Path::new(kept).starts_with(path))
            }
            Self::Prompts | Self::Shared => true,
        }
    }
}

/// The files and links in the folder `within` of `root`, leaving out what is not `wanted`. No link is followed.
pub fn walk(root: &Path, within: &Path, wanted: &dyn Fn(&Path) -> bool) -> Vec<Name> {
    let mut names = Vec::new();
    let mut folders = vec![within.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in root.join(&folder).read_dir().into_iter().flatten().flatten() {
            let Some(name) = Name::new(folder.join(entry.file_name())).filter(|name| wanted(name.path()))
            else {
                continue;
            };
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => folders.push(name.path().into()),
                _ => names.push(name),
            }
        }
    }
    names
}

/// Differs whenever a file's content or mode has changed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp(u64, u64, i64, i64);

impl Stamp {
    /// `None` unless a file or a link is there.
    pub fn of(path: &Path) -> Option<Self> {
        let found = path.symlink_metadata().ok().filter(|found| found.is_file() || found.is_symlink())?;
        Some(Self(found.ino(), found.len(), found.ctime(), found.ctime_nsec()))
    }
}

/// The length and the SHA-256 of a file.
pub type Content = (u64, String);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Agreed {
    pub stamp: Stamp,
    /// What the other side has, if this side sent it. A file that has only grown is sent from there on.
    pub sent: Option<Content>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Folder {
    pub kind: Kind,
    pub root: PathBuf,
    #[serde(with = "pairs")]
    pub(super) agreed: BTreeMap<Name, Agreed>,
}

/// JSON's keys must be text, which a name may not be.
mod pairs {
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(map: &BTreeMap<Name, Agreed>, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(map)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<BTreeMap<Name, Agreed>, D::Error> {
        Vec::deserialize(from).map(BTreeMap::from_iter)
    }
}

impl Folder {
    /// For sending or receiving files once.
    pub fn at(root: &Path) -> Self {
        Self::new(Kind::Shared, root.into())
    }

    pub fn new(kind: Kind, root: PathBuf) -> Self {
        Self { kind, root, agreed: BTreeMap::new() }
    }

    /// Takes these files, as they are now, for what the other side has.
    pub fn agree_on(&mut self, names: impl IntoIterator<Item = Name>) {
        for name in names {
            if let Some(stamp) = Stamp::of(&self.root.join(name.path())) {
                self.agreed.insert(name, Agreed { stamp, sent: None });
            }
        }
    }

    /// The files to look at. `ask_git` lists a worktree's, with a nested repository as its folder and a slash.
    pub fn list(&self, ask_git: impl FnOnce(&Path) -> io::Result<Vec<PathBuf>>) -> io::Result<Vec<Name>> {
        let wanted = |path: &Path| self.kind.has(path);
        if self.kind != Kind::Worktree {
            return Ok(walk(&self.root, "".as_ref(), &wanted));
        }
        let mut names = Vec::new();
        for path in ask_git(&self.root)? {
            match path.as_os_str().as_encoded_bytes().ends_with(b"/") {
                true => names.extend(walk(&self.root, &path, &wanted)),
                false => names.extend(Name::new(path)),
            }
        }
        Ok(names)
    }

    /// Which of `listed`, and of the files that were agreed on, have been made, changed or removed.
    pub fn changes(&self, listed: &[Name]) -> Vec<Name> {
        let all: BTreeSet<_> = listed.iter().chain(self.agreed.keys()).collect();
        all.into_iter().filter(|name| self.has_changed(name)).cloned().collect()
    }

    pub fn changes_among(&self, names: &[Name]) -> Vec<Name> {
        names.iter().filter(|name| self.has_changed(name)).cloned().collect()
    }

    pub(super) fn has_changed(&self, name: &Name) -> bool {
        Stamp::of(&self.root.join(name.path())) != self.agreed.get(name).map(|agreed| agreed.stamp)
    }

    /// Whether there is no link on the way to a file. One could lead to any file of this machine.
    pub fn is_reachable(&self, name: &Name) -> bool {
        name.parents()
            .all(|parent| self.root.join(parent).symlink_metadata().is_ok_and(|found| found.is_dir()))
    }
}
