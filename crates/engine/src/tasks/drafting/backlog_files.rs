//! Tells the backlogs of other tools from folders of plans, and reads their files.

use std::path::{Path, PathBuf};

use coppice_core::backlog::spec::{self, Document};
use coppice_core::backlog::{self, Item, Place, backlog_md, checklist, task_master};
use coppice_core::plan::select::Found;
use coppice_core::plan::{self, Status};
use coppice_core::{Split, limits, text};

use super::plan_files::PlanFile;

const LARGEST_FILE: u64 = 256 * 1024 * 1024;
const MOST_DOCUMENTS: usize = 100;
/// Where a tool keeps its backlog, below the folder that bears its name.
const INNER: [(&str, &str); 5] = [
    (".kiro", "specs"),
    ("openspec", "changes"),
    (".beads", "issues.jsonl"),
    (".taskmaster", "tasks/tasks.json"),
    (".taskmaster/tasks", "tasks.json"),
];

#[derive(Debug, Clone, PartialEq)]
pub enum Backlog {
    /// The folder of one feature.
    Spec(PathBuf, spec::Kind),
    /// A `tasks` folder of Backlog.md's, and the one file of it that was named, if one was.
    Tasks(PathBuf, Option<PathBuf>),
    /// JSON, a CSV, or Markdown that is to be split.
    File(PathBuf),
}

pub struct Source {
    pub backlog: Backlog,
    /// The part that was named.
    pub part: Option<String>,
    pub split: Option<Split>,
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = listed
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .collect();
    paths.sort_by(|left, right| plan::order(&left.to_string_lossy(), &right.to_string_lossy()));
    paths
}

fn spec_in(folder: &Path) -> Option<Backlog> {
    spec::Kind::of(|name| folder.join(name).is_file()).map(|kind| Backlog::Spec(folder.into(), kind))
}

fn is_tasks_folder(folder: &Path) -> bool {
    let settings = ["../config.yml", "../../backlog.config.yml"];
    folder.ends_with("tasks") && folder.is_dir() && settings.iter().any(|file| folder.join(file).is_file())
}

/// The backlogs that a folder is or holds. None means that it is a folder of plans.
pub fn in_folder(folder: &Path) -> Vec<Backlog> {
    let inner = INNER.iter().find(|(name, _)| folder.ends_with(name)).map(|(_, inner)| folder.join(inner));
    if let Some(inner) = inner.filter(|inner| inner.exists()) {
        return if inner.is_dir() { in_folder(&inner) } else { vec![Backlog::File(inner)] };
    }
    if let Some(tasks) =
        [folder.into(), folder.join("tasks")].into_iter().find(|tasks| is_tasks_folder(tasks))
    {
        return vec![Backlog::Tasks(tasks, None)];
    }
    if let Some(spec) = spec_in(folder).filter(|_| folder.join(spec::TASKS).is_file()) {
        return vec![spec];
    }
    // A folder of plans may be called `specs` too.
    let may_hold_specs = folder.ends_with("specs") || folder.ends_with("changes");
    let features = if may_hold_specs { entries(folder) } else { Vec::new() };
    match features.iter().any(|feature| spec_in(feature).is_some() && feature.join(spec::TASKS).is_file()) {
        true => features.iter().filter_map(|feature| spec_in(feature)).collect(),
        false => Vec::new(),
    }
}

/// `None` if it is a plan, or is nothing that Coppice reads.
pub fn of_file(file: &Path, is_split: bool) -> Option<Backlog> {
    let name = file.file_name()?.to_str()?;
    let folder = file.parent()?;
    if [spec::TASKS, "proposal.md"].contains(&name)
        && folder.join(spec::TASKS).is_file()
        && let Some(spec) = spec_in(folder)
    {
        return Some(spec);
    }
    match plan::is_plan_file(name) {
        true if is_split => Some(Backlog::File(file.into())),
        true => is_tasks_folder(folder).then(|| Backlog::Tasks(folder.into(), Some(file.into()))),
        false => backlog::is_backlog_file(name).then(|| Backlog::File(file.into())),
    }
}

impl Backlog {
    pub fn path(&self) -> &Path {
        match self {
            Self::Spec(path, _) | Self::Tasks(path, _) | Self::File(path) => path,
        }
    }
}

/// How a backlog's files are named, and which of them may be read.
pub struct Files<'a> {
    pub name: &'a dyn Fn(&Path) -> String,
    pub is_allowed: &'a dyn Fn(&Path) -> bool,
}

impl Files<'_> {
    fn text(&self, file: &Path, largest: u64) -> Result<String, String> {
        let found = file.metadata().map_err(|cause| cause.to_string())?;
        if !found.is_file() || !(self.is_allowed)(file) {
            return Err("it is not a regular file that may be read from here".into());
        } else if found.len() > largest {
            return Err(format!("it is over the limit of {} MiB", largest >> 20));
        }
        let bytes = std::fs::read(file).map_err(|cause| cause.to_string())?;
        text::decode(&bytes).map_err(|why| format!("the file is {why}"))
    }

    /// The error says why it is left out.
    pub fn read(&self, source: &Source) -> Result<Vec<PlanFile>, String> {
        let named = source.part.as_deref().map(|part| Place { file: "", part: Some(part) });
        match &source.backlog {
            Backlog::Tasks(folder, named) => Ok(self.read_tasks(folder, named.as_deref())),
            Backlog::Spec(folder, kind) => {
                let split = named.map(Place::split).or(source.split).unwrap_or(kind.usual_split());
                choose(self.read_spec(folder, split)?, source.part.as_deref(), None)
            }
            Backlog::File(file) => {
                let (name, text) = ((self.name)(file), self.text(file, LARGEST_FILE)?);
                let split = named.map(Place::split).filter(|split| *split == Split::Item).or(source.split);
                if plan::is_plan_file(&file.file_name().unwrap_or_default().to_string_lossy()) {
                    let split = named.map(Place::split).or(split).unwrap_or(Split::Section);
                    return choose(checklist::read(&name, &text, split)?, source.part.as_deref(), None);
                }
                let items = backlog::read_data(&name, &text, split)?;
                let tag = self.tag(file, &items, named);
                choose(items, source.part.as_deref(), tag.as_deref())
            }
        }
    }

    /// Of Task Master's tags, the one that was named, or else the one that the user is working in.
    fn tag(&self, file: &Path, items: &[Item], named: Option<Place>) -> Option<String> {
        let tags: Vec<_> = items.iter().filter_map(|item| item.tag.as_deref()).collect();
        let state = self.text(&file.parent()?.join("../state.json"), LARGEST_FILE).unwrap_or_default();
        let state: serde_json::Value = serde_json::from_str(&state).unwrap_or_default();
        let wanted =
            [named.and_then(task_master::tag_of), state["currentTag"].as_str(), Some(task_master::USUAL_TAG)];
        wanted
            .into_iter()
            .flatten()
            .find(|tag| tags.contains(tag))
            .or(tags.first().copied())
            .map(str::to_owned)
    }

    fn read_spec(&self, folder: &Path, split: Split) -> Result<Vec<Item>, String> {
        let file = folder.join(spec::TASKS);
        let most = limits::PROMPT_BYTES as u64;
        let tasks = file.exists().then(|| self.text(&file, most)).transpose()?;
        let walk = ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build().flatten();
        let mut paths: Vec<_> = walk
            .map(ignore::DirEntry::into_path)
            .filter(|path| path.is_file() && *path != file)
            .take(MOST_DOCUMENTS)
            .collect();
        let is_first = |path: &Path| spec::Kind::of(|name| *path == folder.join(name)).is_some();
        paths.sort_by_key(|path| (!is_first(path), path.components().count(), path.clone()));
        let document =
            |path: &PathBuf| Document { path: (self.name)(path), text: self.text(path, most).ok() };
        let documents: Vec<_> = paths.iter().map(document).collect();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        spec::read(&(self.name)(&file), &name, tasks.as_deref(), &documents, split)
    }

    fn read_tasks(&self, folder: &Path, named: Option<&Path>) -> Vec<PlanFile> {
        let read = |file: &PathBuf| {
            backlog_md::read(&(self.name)(file), &self.text(file, limits::PROMPT_BYTES as u64).ok()?)
        };
        let top = folder.parent().unwrap_or(folder);
        let put_away = ["archive/tasks", "completed"].into_iter().flat_map(|name| entries(&top.join(name)));
        let mut items: Vec<_> = put_away
            .filter_map(|file| read(&file))
            .map(|item| Item { status: Status::Done, parent: None, ..item })
            .collect();
        let finished = items.len();
        items.extend(entries(folder).iter().filter_map(read));
        let named = named.map(self.name);
        let found = |item: &Item| match &named {
            Some(named) if *named == item.place => Found::Named,
            Some(_) => Found::Nearby,
            None => Found::Listed,
        };
        plan_files(&items, found).into_iter().skip(finished).collect()
    }
}

/// Those that were asked for, and the rest as ones that they may depend on.
fn choose(items: Vec<Item>, part: Option<&str>, tag: Option<&str>) -> Result<Vec<PlanFile>, String> {
    let items: Vec<_> = items.into_iter().filter(|item| item.tag.as_deref() == tag).collect();
    let part = part.filter(|part| Some(*part) != tag);
    let is_named = |item: &Item| Place::of(&item.place).part == part;
    match part {
        Some(part) if !items.iter().any(is_named) => {
            Err(format!("it has no part called {part}; --dry-run lists its parts"))
        }
        Some(_) => Ok(plan_files(&items, |item| if is_named(item) { Found::Named } else { Found::Nearby })),
        None => Ok(plan_files(&items, |_| Found::Listed)),
    }
}

pub fn plan_files(items: &[Item], found: impl Fn(&Item) -> Found) -> Vec<PlanFile> {
    let file = |(item, plan): (&Item, _)| PlanFile {
        path: item.place.clone(),
        file: None,
        plan,
        found: found(item),
        rank: item.rank(),
    };
    items.iter().zip(backlog::link(items)).map(file).collect()
}
