//! Finds types, pipelines and sandboxes by name.
//!
//! The first that is found counts: beside the file in hand, in the user's own folder, in the main
//! checkout's `.coppice/`, in the target's, and last among those that agents have defined. A task's
//! branch is never read, so no agent can change the criteria that it is judged by.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use coppice_core::{Error, ErrorCode, Result, gate, names, text};
use coppice_git::Repo;

use crate::engine::{Engine, explain};
use crate::store::ProjectRow;
use crate::support::files;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shelf {
    Types,
    Pipelines,
    Sandboxes,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Author {
    User,
    /// What it asks to do on the machine needs the user's trust.
    Repository,
    Agent,
}

pub struct Entry {
    /// For messages: relative to the repository, if it is in it.
    pub file: String,
    pub bytes: Vec<u8>,
    pub author: Author,
}

enum Place {
    Disk(PathBuf),
    Target(String),
}

#[derive(Clone)]
pub struct Library {
    repo: Repo,
    tip: String,
    folders: Vec<PathBuf>,
    defined: PathBuf,
}

impl Shelf {
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Types => ("type", "types", "md"),
            Self::Pipelines => ("pipeline", "pipelines", "json"),
            Self::Sandboxes => ("sandbox", "sandboxes", "json"),
        }
    }

    /// The name of what a file holds, if it belongs here.
    fn name_of(self, file: &Path) -> Option<String> {
        let stem = file.file_stem()?.to_str().filter(|stem| names::is_plain(stem))?;
        file.extension()?.eq_ignore_ascii_case(self.words().2).then(|| stem.to_lowercase())
    }
}

impl Library {
    pub fn new(engine: &Engine, project: &ProjectRow, tip: &str) -> Self {
        let own = engine.home.config_file().with_file_name("");
        Self {
            folders: vec![own, project.repo().root.join(".coppice")],
            defined: engine.home.data().join("defined").join(&project.id.0),
            repo: project.repo(),
            tip: tip.into(),
        }
    }

    /// Also looks in the folder of `file`, and in the one above it if that is called `pipelines`.
    pub fn beside(&mut self, file: &Path) {
        let folder = file.parent().unwrap_or(file);
        let above = folder.parent().filter(|_| folder.ends_with("pipelines"));
        self.folders.splice(..0, [folder].into_iter().chain(above).map(Path::to_owned));
    }

    pub fn place_for(&self, shelf: Shelf, name: &str) -> PathBuf {
        let (_, folder, extension) = shelf.words();
        self.defined.join(folder).join(format!("{}.{extension}", name.to_lowercase()))
    }

    fn places(&self, shelf: Shelf) -> Result<BTreeMap<String, Place>> {
        let on_disk = |folder: &PathBuf| {
            let entries = folder.join(shelf.words().1).read_dir().into_iter().flatten().flatten();
            entries.filter_map(|entry| Some((shelf.name_of(&entry.path())?, Place::Disk(entry.path()))))
        };
        let committed =
            self.repo.matching(&self.tip, &[format!(".coppice/{}", shelf.words().1)]).map_err(explain)?;
        let committed = committed
            .into_iter()
            .filter_map(|path| Some((shelf.name_of(Path::new(&path))?, Place::Target(path))));
        // Later ones replace earlier ones.
        Ok(on_disk(&self.defined)
            .chain(committed)
            .chain(self.folders.iter().rev().flat_map(on_disk))
            .collect())
    }

    fn open_place(&self, place: &Place) -> Result<Entry> {
        match place {
            Place::Disk(path) => self.open(path),
            Place::Target(file) => {
                let bytes = self.repo.file(&self.tip, file).map_err(explain)?.unwrap_or_default();
                Ok(Entry { file: file.clone(), bytes, author: Author::Repository })
            }
        }
    }

    pub fn open(&self, path: &Path) -> Result<Entry> {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        let real = folder.join(path.file_name().unwrap_or_default());
        let inside = real.strip_prefix(&self.repo.root).or(path.strip_prefix(&self.repo.root)).ok();
        let author = match inside {
            _ if path.starts_with(&self.defined) => Author::Agent,
            _ if path.components().any(|name| name.as_os_str() == ".coppice") && inside.is_some() => {
                Author::Repository
            }
            _ => Author::User,
        };
        let file = inside.unwrap_or(path).display().to_string();
        Ok(Entry { bytes: files::read_bounded(path, &file)?, file, author })
    }

    pub fn all(&self, shelf: Shelf) -> Result<BTreeMap<String, Result<Entry>>> {
        Ok(self.places(shelf)?.iter().map(|(name, place)| (name.clone(), self.open_place(place))).collect())
    }

    pub fn find(&self, shelf: Shelf, name: &str) -> Result<Option<Entry>> {
        self.places(shelf)?.get(&name.to_lowercase()).map(|place| self.open_place(place)).transpose()
    }

    /// `others` are names that would have been found elsewhere.
    pub fn missing(&self, shelf: Shelf, name: &str, others: Vec<String>) -> Error {
        let (noun, folder, extension) = shelf.words();
        let known: Vec<_> =
            others.into_iter().chain(self.places(shelf).unwrap_or_default().into_keys()).take(20).collect();
        let choice = if known.is_empty() {
            "Write".into()
        } else {
            format!("Use one of {}, or write", known.join(", "))
        };
        let name = text::one_line(name, 60);
        let hint = format!("{choice} .coppice/{folder}/{name}.{extension}.");
        Error::new(ErrorCode::NotFound, format!("There is no {noun} called `{name}`"), hint)
    }

    /// A type's text, with the types that it includes.
    pub fn criteria(&self, name: &str) -> Result<String> {
        let places = self.places(Shelf::Types)?;
        let mut text = |name: &str| {
            let Some(place) = places.get(&name.to_lowercase()) else { return Ok(None) };
            self.open_place(place)?.text().map(Some)
        };
        gate::with_includes(name, &mut text)?.ok_or_else(|| self.missing(Shelf::Types, name, Vec::new()))
    }
}

impl Entry {
    pub fn text(&self) -> Result<String> {
        let unusable = |why| {
            Error::invalid(format!("{} is {why}", self.file), "Write a summary line, then the criteria.")
        };
        let text = text::decode(&self.bytes).map_err(|why| unusable(why.to_string()))?;
        if text.trim().is_empty() { Err(unusable("empty".into())) } else { Ok(text) }
    }
}
