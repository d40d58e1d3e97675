//! The path of a file within a folder. It may come from a pod, so one that leads anywhere else cannot be read.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Spelling", into = "Spelling")]
pub struct Name(PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes(Vec<u8>),
}

/// Some disks ignore letter case and certain invisible characters, and would take such a name for `.git`.
fn is_git_folder(part: &std::ffi::OsStr) -> bool {
    let is_invisible = |c: char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    part.to_string_lossy().replace(is_invisible, "").eq_ignore_ascii_case(".git")
}

impl Name {
    /// `None` unless it stays within the folder, and out of any `.git`.
    pub fn new(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let is_plain = |part| matches!(part, Component::Normal(name) if !is_git_folder(name));
        (path.components().next().is_some() && path.components().all(is_plain))
            .then(|| Self(path.components().collect()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The folders that it is in, the outermost first.
    pub fn parents(&self) -> impl Iterator<Item = &Path> {
        let parents: Vec<_> =
            self.0.ancestors().skip(1).filter(|path| !path.as_os_str().is_empty()).collect();
        parents.into_iter().rev()
    }
}

impl TryFrom<Spelling> for Name {
    type Error = &'static str;

    fn try_from(spelling: Spelling) -> Result<Self, Self::Error> {
        let path = match spelling {
            Spelling::Text(text) => OsString::from(text),
            Spelling::Bytes(bytes) => OsString::from_vec(bytes),
        };
        Self::new(path).ok_or("a file's name leads out of its folder")
    }
}

impl From<Name> for Spelling {
    fn from(name: Name) -> Self {
        name.0.into_os_string().into_string().map_or_else(|name| Self::Bytes(name.into_vec()), Self::Text)
    }
}
