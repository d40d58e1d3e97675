//! An import of plans: which of them become tasks, given those that the project has already.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use coppice_api::Skipped;
use coppice_core::backlog::{self, Place};
use coppice_core::plan::Plan;
use coppice_core::plan::select::{Candidate, Decision, Found, select};
use coppice_core::{Error, ErrorCode, Result, Split, State, order, template};
use sqlx::types::Json;

use super::backlog_files;
use super::plan_files::{self, PlanFile, Reader};
use crate::forge;
use crate::project::refresh;
use crate::store::{Db, ProjectRow, TaskRow};
use crate::tasks::caller::Context;

#[derive(Default)]
pub struct Import {
    /// In the order that they are to start.
    pub plans: Vec<Entry>,
    /// The files that are not plans of this import.
    pub others: Vec<Skipped>,
}

pub struct Entry {
    pub path: String,
    pub file: Option<PathBuf>,
    pub plan: Plan,
    pub hash: String,
    pub decision: Decision,
    /// The task that an earlier import made of it.
    pub earlier: Option<TaskRow>,
    /// That task has another version of the file, and does not take this one by itself.
    pub is_changed: bool,
}

impl Import {
    pub async fn read(
        cx: &Context,
        project: &ProjectRow,
        paths: Vec<String>,
        split: Option<Split>,
    ) -> Result<Self> {
        Self::read_without(cx, project, paths, split, None).await
    }

    /// What a task's plan depends on, as its `file` is now.
    pub async fn dependencies_of(
        cx: &Context,
        project: &ProjectRow,
        task: &TaskRow,
        file: String,
    ) -> Result<Vec<String>> {
        let Decision { skip, after, .. } =
            Self::read_without(cx, project, vec![file], None, Some(task)).await?.plans.remove(0).decision;
        skip.map_or(Ok(after), |why| {
            Err(Error::invalid(format!("It would not be imported: {why}"), "Edit the plan again."))
        })
    }

    /// As if `ignored` had not been made.
    async fn read_without(
        cx: &Context,
        project: &ProjectRow,
        paths: Vec<String>,
        split: Option<Split>,
        ignored: Option<&TaskRow>,
    ) -> Result<Self> {
        let checkout = cx.checkout(project).await?;
        let root = project.repo_at(checkout.to_str()).root;
        let mut checkouts = vec![root.clone()];
        if project.path == project.common {
            checkouts.extend(project.repo().linked_worktrees().into_iter().filter(|top| !project.owns(top)));
        }
        let (searches, paths): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| forge::names_issues(path));
        let reader = Reader { root, checkouts, coordinator: cx.caller.clone(), split };
        let (mut files, others) = match paths.is_empty() && !searches.is_empty() {
            true => Default::default(),
            false => cx.blocking(move || reader.read(&paths)).await??,
        };
        if !searches.is_empty() {
            files.extend(issues(cx, project, &searches).await?);
            files = plan_files::in_order(files);
        }

        let mut db = cx.store.read().await?;
        let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
        let mut earlier = imported(&mut db, project, paths.clone()).await?;
        earlier.retain(|_, task| ignored.is_none_or(|ignored| ignored.id != task.id));
        let mut tasks = Vec::new();
        let cut_files: HashSet<_> = paths.iter().map(|path| Place::of(path).file).collect();
        let mut other_cuts = db.open_parts(&project.id).await?;
        other_cuts.retain(|plan| cut_files.contains(Place::of(plan).file));
        if files.iter().any(|file| !file.plan.dependencies.is_empty()) {
            let paths: HashSet<_> = paths.into_iter().collect();
            for task in db.tasks(&project.id).await? {
                let is_visible = task.plan.is_some()
                    || cx.caller.as_ref().is_none_or(|caller| task.owners.contains(&caller.id));
                if is_visible
                    && !task.phase().is_discarded()
                    && !task.plan.as_deref().is_some_and(|plan| paths.contains(plan))
                {
                    let TaskRow { id, name, title, plan, .. } = task;
                    tasks.push(order::Node { id: Some(id), name, title, plan, alias: None });
                }
            }
        }
        // One task of each cut is enough to tell.
        other_cuts.sort_by_key(|plan| (Place::of(plan).file.to_owned(), Place::of(plan).split() as u8));
        other_cuts.dedup_by_key(|plan| (Place::of(plan).file.to_owned(), Place::of(plan).split()));
        let candidates = files.iter().map(|file| Candidate {
            path: &file.path,
            plan: &file.plan,
            found: file.found,
            has_task: earlier.contains_key(&file.path),
        });
        let decisions = select(&candidates.collect::<Vec<_>>(), &tasks);
        let chosen = files.into_iter().zip(decisions).filter(|(file, _)| file.found != Found::Nearby);
        let plans = chosen.map(|(file, decision)| Entry {
            hash: refresh::hash(&file.plan.text),
            file: file.file,
            earlier: earlier.remove(&file.path),
            path: file.path,
            plan: file.plan,
            decision,
            is_changed: false,
        });
        let mut plans: Vec<_> = plans.collect();
        for entry in &mut plans {
            let place = Place::of(&entry.path);
            if let Some(other) = other_cuts.iter().find(|other| place.overlaps(Place::of(other))) {
                let why = format!(
                    "its file is already being run with another split, as {other}; close those tasks first"
                );
                entry.decision.skip.get_or_insert(why);
            }
            if let Some(task) =
                entry.earlier.as_ref().filter(|task| task.plan_hash.as_ref() != Some(&entry.hash))
            {
                let is_followed = db.plan(&task.id).await?.is_some_and(|plan| plan.file.is_some());
                entry.is_changed = task.phase().landed().is_none() && (task.has_begun() || !is_followed);
            }
        }
        Ok(Self { plans, others })
    }

    /// Takes note of the tasks that another import has made meanwhile.
    pub async fn refresh(&mut self, db: &mut Db, project: &ProjectRow) -> Result<()> {
        let mut earlier =
            imported(db, project, self.chosen().map(|entry| entry.path.as_str()).collect()).await?;
        for entry in self.plans.iter_mut().filter(|entry| entry.earlier.is_none()) {
            entry.earlier = earlier.remove(&entry.path);
        }
        Ok(())
    }

    pub fn chosen(&self) -> impl Iterator<Item = &Entry> {
        self.plans.iter().filter(|entry| entry.skip().is_none())
    }

    pub fn skipped(&self) -> Vec<Skipped> {
        let skipped = |entry: &Entry| {
            Some(Skipped {
                path: entry.path.clone(),
                reason: entry.skip()?,
                task: entry.earlier.as_ref().map(|task| task.id.clone()),
                changed: entry.is_changed,
            })
        };
        self.others.iter().cloned().chain(self.plans.iter().filter_map(skipped)).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let of = |entry: &Entry| {
            entry
                .decision
                .warnings
                .iter()
                .map(|warning| format!("{}: {warning}.", entry.path))
                .collect::<Vec<_>>()
        };
        self.chosen().flat_map(of).collect()
    }
}

impl Entry {
    pub fn prompt(&self, instruction: &str) -> String {
        template::for_plan(instruction, &self.plan.title, &self.path, &self.plan.text)
    }

    /// Why importing leaves it out.
    pub fn skip(&self) -> Option<String> {
        let Some(task) = &self.earlier else { return self.decision.skip.clone() };
        Some(match task.phase().unclosed().state() {
            State::Landed => "done: it has landed".into(),
            state if !self.is_changed => format!("already imported ({state})"),
            state => format!(
                "already imported ({state}); the file has changed since, so see `coppice inbox` or use `coppice edit`"
            ),
        })
    }
}

/// The project's issues, through the user's own `gh` or `glab`.
async fn issues(cx: &Context, project: &ProjectRow, searches: &[String]) -> Result<Vec<PlanFile>> {
    if cx.caller.as_ref().is_some_and(|task| task.composition.confinement().is_some()) {
        return Err(plan_files::no_plans("From a sandbox, only plans in the repository can be read".into()));
    }
    let environment = cx.environment(Some(project)).await?;
    let settings = crate::project::own_settings(&cx.config()?, project);
    let repo = project.repo();
    let remotes = cx.git(move || repo.remotes()).await?;
    let mut values = Vec::new();
    for search in searches {
        values.extend(forge::issues(&environment, &project.repo().root, &remotes, &settings, search).await?);
    }
    let items = backlog::issues::read("issues.json", &values);
    if items.is_empty() {
        let message = format!("No open issue matches {}", searches.join(", "));
        return Err(Error::new(ErrorCode::NoPlans, message, "Check the label, the milestone or the words."));
    }
    let files = backlog_files::plan_files(&items, |_| Found::Listed);
    plan_files::check_sizes(&files).map(|_| files)
}

/// The task that stands for each of these plans.
async fn imported(db: &mut Db, project: &ProjectRow, paths: Vec<&str>) -> Result<HashMap<String, TaskRow>> {
    let tasks = db.tasks_of_plans(&project.id, Json(paths)).await?.into_iter();
    Ok(tasks
        .filter(|task| !task.phase().is_discarded())
        .filter_map(|task| Some((task.plan.clone()?, task)))
        .collect())
}
