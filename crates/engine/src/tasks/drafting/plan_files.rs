//! Finds and reads the files of an import. A plan's text is read here, so it need not be committed.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use coppice_api::Skipped;
use coppice_core::backlog::{Place, USUAL_PRIORITY};
use coppice_core::plan::select::Found;
use coppice_core::plan::{self, Plan};
use coppice_core::{Error, ErrorCode, Result, Split, limits};

use super::backlog_files::{self, Backlog, Files, Source};
use crate::store::TaskRow;
use crate::support::OrWarn;

/// A subfolder with more files than this is reported as a whole.
const MOST_LISTED: usize = 500;

pub struct PlanFile {
    /// Relative to the checkout that it is in, if it is in one.
    pub path: String,
    /// Where to look for edits. A coordinator's own worktree is not followed.
    pub file: Option<PathBuf>,
    pub plan: Plan,
    pub found: Found,
    /// Its priority, from 0, the most urgent.
    pub rank: u8,
}

pub struct Reader {
    /// Relative paths start here.
    pub root: PathBuf,
    /// A plan has one name, in whichever of these it is.
    pub checkouts: Vec<PathBuf>,
    pub coordinator: Option<TaskRow>,
    pub split: Option<Split>,
}

#[derive(Default)]
struct Listing {
    plans: HashMap<PathBuf, Found>,
    others: Vec<(PathBuf, String)>,
    backlogs: Vec<Source>,
}

impl Reader {
    /// The plans, by their priority and then in natural order, and the other files.
    pub fn read(mut self, paths: &[String]) -> Result<(Vec<PlanFile>, Vec<Skipped>)> {
        let own =
            self.coordinator.as_ref().and_then(|task| Path::new(&task.workspace.path).canonicalize().ok());
        self.checkouts.extend(own.clone());
        // One checkout may be inside another.
        self.checkouts.sort_by(|left, right| right.cmp(left));
        let mut listing = Listing::default();
        for path in paths {
            let Place { file, part } = Place::of(path);
            listing.add(&self.locate(file, own.as_deref()), part, self.split, path)?;
        }
        listing.split_plans(self.split);
        limits::check_batch(listing.plans.values().filter(|found| **found != Found::Nearby).count())?;
        let is_confined =
            self.coordinator.as_ref().is_some_and(|task| task.composition.confinement().is_some());
        let is_allowed = |file: &Path| {
            !is_confined
                || file
                    .canonicalize()
                    .is_ok_and(|real| self.checkouts.iter().any(|top| real.starts_with(top)))
        };
        if !listing.plans.iter().all(|(file, found)| *found == Found::Nearby || is_allowed(file)) {
            return Err(no_plans("From a sandbox, only plans in the repository can be read".into()));
        }
        listing.others.retain(|(file, _)| {
            !listing.plans.get(file).is_some_and(|found| *found != Found::Nearby) && is_allowed(file)
        });

        let mut plans = Vec::new();
        let mut size = 0;
        for (file, found) in listing.plans.iter().filter(|(_, found)| **found != Found::Nearby) {
            let path = self.name(file);
            match read(&path, file)? {
                Ok(plan) => {
                    size += plan.text.len();
                    limits::check_batch_text(size)?;
                    let file = Some(file.clone())
                        .filter(|file| !own.as_ref().is_some_and(|own| file.starts_with(own)));
                    plans.push(PlanFile { path, file, plan, found: *found, rank: USUAL_PRIORITY });
                }
                Err(reason) => listing.others.push((file.clone(), reason)),
            }
        }
        self.apply_indexes(&mut plans);
        let has_dependencies = plans.iter().any(|file| !file.plan.dependencies.is_empty());
        let files = Files { name: &|file| self.name(file), is_allowed: &is_allowed };
        for source in &listing.backlogs {
            match files.read(source) {
                Ok(items) => {
                    size += check_sizes(&items)?;
                    limits::check_batch_text(size)?;
                    plans.extend(items);
                }
                Err(reason) => listing.others.push((source.backlog.path().into(), reason)),
            }
        }
        let skipped = |(file, reason): &(PathBuf, String)| Skipped {
            path: self.name(file),
            reason: reason.clone(),
            task: None,
            changed: false,
        };
        let mut others: Vec<_> = listing.others.iter().map(skipped).collect();
        others.sort_by(|left, right| plan::order(&left.path, &right.path));
        others.dedup_by(|left, right| left.path == right.path);
        if plans.is_empty() {
            let why: String =
                others.iter().take(3).map(|file| format!("; {}: {}", file.path, file.reason)).collect();
            return Err(no_plans(format!("No plans were found in {}{why}", paths.join(", "))));
        }
        if has_dependencies {
            let mut nearby = Vec::new();
            listing.add_neighbours();
            for (file, _) in
                listing.plans.iter().filter(|(file, found)| **found == Found::Nearby && is_allowed(file))
            {
                let path = self.name(file);
                if let Ok(Ok(plan)) = read(&path, file) {
                    nearby.push(PlanFile {
                        path,
                        file: None,
                        plan: Plan { text: String::new(), ..plan },
                        found: Found::Nearby,
                        rank: USUAL_PRIORITY,
                    });
                }
            }
            self.apply_indexes(&mut nearby);
            plans.extend(nearby);
        }
        Ok((in_order(plans), others))
    }

    /// A plan that seems ready may be ticked off in its folder's README.
    fn apply_indexes(&self, plans: &mut [PlanFile]) {
        let mut indexes = HashMap::new();
        for file in plans.iter_mut().filter(|file| file.plan.status == plan::Status::Ready) {
            let path = self.root.join(&file.path);
            let index = indexes.entry(path.with_file_name("README.md")).or_insert_with_key(|readme| {
                let readme = read("README.md", readme).ok().and_then(Result::ok);
                readme.map(|readme| plan::Index::read(&readme.text)).unwrap_or_default()
            });
            if let Some(status) = index.holds_back(&path.file_name().unwrap_or_default().to_string_lossy()) {
                file.plan.status = status;
            }
        }
    }

    fn name(&self, file: &Path) -> String {
        let inside = self.checkouts.iter().find_map(|checkout| file.strip_prefix(checkout).ok());
        inside.unwrap_or(file).to_string_lossy().into_owned()
    }

    /// A coordinator means the user's plans, which may be uncommitted, unless it has written its own.
    fn locate(&self, path: &str, worktree: Option<&Path>) -> PathBuf {
        let Some((task, worktree)) = self.coordinator.as_ref().zip(worktree) else {
            return self.root.join(path);
        };
        let relative = Path::new(path).strip_prefix(&task.workspace.path).unwrap_or(Path::new(path));
        let relative = relative.strip_prefix(".").unwrap_or(relative);
        let in_folder = task.place.folder.as_ref().map(|folder| Path::new(folder).join(relative));
        let in_folder =
            in_folder.filter(|path| self.root.join(path).exists() || worktree.join(path).exists());
        let relative = in_folder.as_deref().unwrap_or(relative);
        let mut written =
            task.workspace.base.iter().flat_map(|base| task.tree().changed_since(base).unwrap_or_default());
        let is_own = written.any(|changed| Path::new(&changed).starts_with(relative))
            || !self.root.join(relative).exists();
        if is_own { worktree.join(relative) } else { self.root.join(relative) }
    }
}

/// Returns how much text those that may run have together.
pub fn check_sizes(items: &[PlanFile]) -> Result<usize> {
    let open: Vec<_> = items
        .iter()
        .filter(|item| item.found != Found::Nearby && item.plan.status != plan::Status::Done)
        .collect();
    limits::check_batch(open.len())?;
    open.iter().try_for_each(|item| {
        limits::check_prompt(&format!("The plan {}", item.path), item.plan.text.len())
    })?;
    Ok(open.iter().map(|item| item.plan.text.len()).sum())
}

/// The items of one file keep its order. One that was found twice counts as it was most directly asked for.
pub fn in_order(mut plans: Vec<PlanFile>) -> Vec<PlanFile> {
    let mut best = HashMap::new();
    let directness = |found| {
        [Found::Named, Found::InFolder, Found::Listed, Found::Nearby].iter().position(|known| *known == found)
    };
    for file in &plans {
        let known = best.entry(file.path.clone()).or_insert(file.found);
        *known = std::cmp::min_by_key(*known, file.found, |found| directness(*found));
    }
    plans.retain_mut(|file| best.remove(&file.path).map(|found| file.found = found).is_some());
    plans.sort_by(|left, right| {
        left.rank
            .cmp(&right.rank)
            .then_with(|| plan::order(Place::of(&left.path).file, Place::of(&right.path).file))
    });
    plans
}

pub fn no_plans(message: String) -> Error {
    Error::new(
        ErrorCode::NoPlans,
        message,
        "Name a folder that has Markdown (.md) files directly in it, the files themselves, or one of the backlogs in docs/backlogs.md.",
    )
}

fn is_plan(path: &Path) -> bool {
    plan::is_plan_file(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl Listing {
    fn add(&mut self, path: &Path, part: Option<&str>, split: Option<Split>, as_given: &str) -> Result<()> {
        let unreadable =
            |cause: std::io::Error| no_plans(format!("No plans were found at {as_given}: {cause}"));
        let real = path.canonicalize().map_err(unreadable)?;
        if real.is_dir() {
            let backlogs = backlog_files::in_folder(&real);
            if backlogs.is_empty() {
                return self.add_folder(&real).map_err(unreadable);
            }
            let is_feature =
                |backlog: &Backlog| matches!(backlog, Backlog::Spec(folder, _) if *folder != real);
            let beside = backlogs
                .iter()
                .find(|backlog| is_feature(backlog))
                .and_then(|feature| feature.path().parent());
            let guides =
                beside.map(backlog_files::entries).into_iter().flatten().filter(|file| is_plan(file));
            self.others.extend(
                guides.map(|file| {
                    (file, "it is beside the specs and is not one; name the file to run it".into())
                }),
            );
            backlogs.into_iter().for_each(|backlog| self.add_backlog(backlog, None, split));
        } else {
            // Only the folder is resolved, so that a link has one name however it is reached.
            let folder = path.parent().unwrap_or(path).canonicalize().map_err(unreadable)?;
            let file = folder.join(path.file_name().unwrap_or_default());
            if let Some(backlog) = backlog_files::of_file(&file, part.is_some()) {
                // A single Markdown file is one task, unless it is split.
                let split = split.or(matches!(backlog, Backlog::Spec(..)).then_some(Split::None));
                self.add_backlog(backlog, part, split);
            } else if is_plan(&file) {
                self.plans.insert(file, Found::Named);
            } else {
                self.others.push((file, "it is not a Markdown file".into()));
            }
        }
        Ok(())
    }

    fn add_backlog(&mut self, backlog: Backlog, part: Option<&str>, split: Option<Split>) {
        let part = part.map(str::to_owned);
        if !self.backlogs.iter().any(|known| known.backlog == backlog && known.part == part) {
            self.backlogs.push(Source { backlog, part, split });
        }
    }

    /// A spec's documents are no plans of their own. Any other file that was named is split, if that was asked for.
    fn split_plans(&mut self, split: Option<Split>) {
        let is_spec = |source: &&Source| matches!(source.backlog, Backlog::Spec(..));
        let specs: HashSet<_> =
            self.backlogs.iter().filter(is_spec).map(|source| source.backlog.path()).collect();
        self.plans.retain(|file, _| !file.parent().is_some_and(|folder| specs.contains(folder)));
        if split.is_some_and(|split| split != Split::None) {
            let named: Vec<_> = self.plans.extract_if(|_, found| *found == Found::Named).collect();
            named.into_iter().for_each(|(file, _)| self.add_backlog(Backlog::File(file), None, split));
            let unsplit = self.plans.extract_if(|_, found| *found == Found::InFolder);
            self.others.extend(unsplit.map(|(file, _)| {
                (file, "only a file that is named is split; name the file to run it".into())
            }));
        }
    }

    fn add_folder(&mut self, folder: &Path) -> std::io::Result<()> {
        for entry in folder.read_dir()? {
            let entry = entry?;
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            } else if path.is_dir() {
                self.add_subfolder(&path);
            } else if !is_plan(&path) {
                self.others.push((path, "it is not a Markdown file".into()));
            } else if self.plans.get(&path) != Some(&Found::Named) {
                self.plans.insert(path, Found::InFolder);
            }
        }
        Ok(())
    }

    fn add_subfolder(&mut self, folder: &Path) {
        let walk = ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build().flatten();
        let files: Vec<_> = walk
            .map(ignore::DirEntry::into_path)
            .filter(|path| !path.is_dir())
            .take(MOST_LISTED + 1)
            .collect();
        if files.len() > MOST_LISTED {
            self.others.push((folder.into(), format!("it is a subfolder, with over {MOST_LISTED} files")));
            return;
        }
        for file in files {
            if is_plan(&file) {
                self.plans.entry(file.clone()).or_insert(Found::Nearby);
                self.others.push((file, "it is in a subfolder; name that folder to run it".into()));
            } else {
                self.others.push((file, "it is not a Markdown file".into()));
            }
        }
    }

    /// A plan that was named may depend on one beside it.
    fn add_neighbours(&mut self) {
        let named = self.plans.iter().filter(|(_, found)| **found == Found::Named);
        let mut around = Self::default();
        for folder in named.filter_map(|(file, _)| file.parent()).collect::<HashSet<_>>() {
            // One that cannot be listed leaves its dependants unresolved, which is reported.
            around.add_folder(folder).or_warn("list the plans beside a named one");
        }
        for file in around.plans.into_keys().take(10 * MOST_LISTED) {
            self.plans.entry(file).or_insert(Found::Nearby);
        }
    }
}

/// The inner error is why this one file is left out.
fn read(path: &str, file: &Path) -> Result<Result<Plan, String>> {
    if !file.is_file() {
        return Ok(Err("it is not a regular file".into()));
    }
    let mut bytes = Vec::new();
    // UTF-16 takes two bytes for each of the limit's.
    let most = 2 * limits::PROMPT_BYTES as u64 + 4;
    if let Err(cause) = std::fs::File::open(file).and_then(|file| file.take(most).read_to_end(&mut bytes)) {
        return Ok(Err(cause.to_string()));
    }
    let plan = plan::parse(&file.file_stem().unwrap_or_default().to_string_lossy(), &bytes);
    let size = plan.as_ref().map_or(bytes.len() / 2, |plan| plan.text.len());
    limits::check_prompt(&format!("The plan {path}"), size)?;
    Ok(plan.map_err(|why| why.to_string()))
}
