//! Finds and reads plan files. A plan's text is captured here, so later edits and uncommitted
//! files make no difference to its task.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use coppice_api::calls::PreviewPlans;
use coppice_api::{PlanEntry, PlanPreview, Skipped};
use coppice_core::plan::{self, Plan};
use coppice_core::{Error, ErrorCode, Result, State, limits, template};
use sha2::{Digest, Sha256};

use crate::context::Context;
use crate::store::{ProjectRow, TaskRow};

#[derive(Clone)]
pub struct Found {
    /// Relative to the checkout that it is in, if it is in one.
    pub path: String,
    pub plan: Plan,
    pub hash: String,
}

impl Found {
    pub fn prompt(&self, template: Option<&str>) -> String {
        template::for_plan(
            template.unwrap_or(template::DEFAULT),
            &self.plan.title,
            &self.path,
            &self.plan.text,
        )
    }

    /// Why importing leaves it out, given the task that an earlier import made of it.
    pub fn skip(&self, earlier: Option<&TaskRow>) -> Option<String> {
        let Some(task) = earlier else { return self.plan.done.then(|| "marked as done".into()) };
        Some(match task.closed_from.unwrap_or(task.state) {
            State::Landed => "done: it has landed".into(),
            state if task.plan_hash.as_ref() == Some(&self.hash) => format!("already imported ({state})"),
            state => format!(
                "already imported ({state}); the file has changed since, so close that task to import it afresh"
            ),
        })
    }
}

/// The task that stands for each plan.
pub fn imported(tasks: &[TaskRow]) -> HashMap<&str, &TaskRow> {
    tasks
        .iter()
        .filter(|task| !task.is_discarded())
        .filter_map(|task| Some((task.plan.as_deref()?, task)))
        .collect()
}

pub async fn preview_plans(cx: &Context, request: PreviewPlans) -> Result<PlanPreview> {
    let project = cx.project().await?;
    let (found, rejected) = load(cx, &project, request.plans).await?;
    let tasks = cx
        .store
        .read()
        .await?
        .tasks_of_plans(
            &project.id,
            sqlx::types::Json(found.iter().map(|found| found.path.as_str()).collect()),
        )
        .await?;
    let imported = imported(&tasks);
    let entry = |found: &Found| {
        let earlier = imported.get(found.path.as_str()).copied();
        let (title, after) = (found.plan.title.clone(), found.plan.after.clone());
        PlanEntry {
            path: found.path.clone(),
            title,
            after,
            skip: found.skip(earlier),
            state: earlier.map(|task| task.state),
        }
    };
    let plans: Vec<_> = found.iter().map(entry).collect();
    let first = plans.iter().position(|entry| entry.skip.is_none()).unwrap_or(0);
    let example = found.get(first).map(|found| found.prompt(request.template.as_deref())).unwrap_or_default();
    Ok(PlanPreview {
        plans,
        rejected,
        template: request.template.unwrap_or_else(|| template::DEFAULT.into()),
        example,
    })
}

/// The plans in natural order, and the files that are not plans.
pub async fn load(
    cx: &Context,
    project: &ProjectRow,
    paths: Vec<String>,
) -> Result<(Vec<Found>, Vec<Skipped>)> {
    let (root, caller) = (PathBuf::from(&project.path), cx.caller.clone());
    cx.blocking(move || {
        let own = caller.as_ref().and_then(|task| Path::new(&task.worktree).canonicalize().ok());
        let mut files = Vec::new();
        for path in &paths {
            list(&locate(path, &root, caller.as_ref().zip(own.as_deref())), path, &mut files)?;
        }
        let is_inside = |file: &PathBuf| {
            file.canonicalize()
                .is_ok_and(|real| own.iter().chain([&root]).any(|checkout| real.starts_with(checkout)))
        };
        if caller.is_some_and(|task| task.part.confinement().is_some()) && !files.iter().all(is_inside) {
            return Err(no_plans("From a sandbox, only plans in the repository can be read".into()));
        }
        let key = |file: &Path| {
            let inside = own.iter().chain([&root]).find_map(|checkout| file.strip_prefix(checkout).ok());
            inside.unwrap_or(file).to_string_lossy().into_owned()
        };
        let mut files: Vec<_> = files.into_iter().map(|file| (key(&file), file)).collect();
        files.sort_by(|left, right| plan::order(&left.0, &right.0));
        files.dedup_by(|left, right| left.0 == right.0);

        let (mut found, mut rejected, mut size) = (Vec::<Found>::new(), Vec::new(), 0);
        for (path, file) in files {
            size += found.last().map_or(0, |last| last.plan.text.len());
            limits::check_batch_text(size)?;
            match read(&path, &file)? {
                Ok(plan) => {
                    found.push(Found { hash: format!("{:x}", Sha256::digest(&plan.text)), path, plan })
                }
                Err(reason) => rejected.push(Skipped { path, reason, task: None, changed: false }),
            }
        }
        if found.is_empty() {
            let why: String =
                rejected.iter().take(3).map(|file| format!("; {}: {}", file.path, file.reason)).collect();
            return Err(no_plans(format!("No plans were found in {}{why}", paths.join(", "))));
        }
        Ok((found, rejected))
    })
    .await?
}

fn no_plans(message: String) -> Error {
    Error::new(
        ErrorCode::NoPlans,
        message,
        "Name a folder that has Markdown (.md) files directly in it, or the files themselves.",
    )
}

/// A coordinator means the user's plans, which may be uncommitted, unless it has written its own.
fn locate(path: &str, root: &Path, coordinator: Option<(&TaskRow, &Path)>) -> PathBuf {
    let Some((task, worktree)) = coordinator else { return root.join(path) };
    let relative = Path::new(path).strip_prefix(&task.worktree).unwrap_or(Path::new(path));
    let relative = relative.strip_prefix(".").unwrap_or(relative);
    let written = task.base.iter().flat_map(|base| task.tree().changed_since(base).unwrap_or_default());
    let is_own =
        { written }.any(|changed| Path::new(&changed).starts_with(relative)) || !root.join(relative).exists();
    if is_own { worktree.join(relative) } else { root.join(relative) }
}

fn list(path: &Path, as_given: &str, files: &mut Vec<PathBuf>) -> Result<()> {
    let unreadable = |cause: std::io::Error| no_plans(format!("No plans were found at {as_given}: {cause}"));
    let is_plan = |path: &Path| plan::is_plan_file(&path.file_name().unwrap_or_default().to_string_lossy());
    let real = path.canonicalize().map_err(unreadable)?;
    if real.is_dir() {
        for entry in real.read_dir().map_err(unreadable)? {
            files.extend(
                Some(entry.map_err(unreadable)?.path()).filter(|file| is_plan(file) && !file.is_dir()),
            );
            limits::check_batch(files.len())?;
        }
    } else if is_plan(path) {
        // Only the folder is resolved, so that a link has one name however it is reached.
        let folder = path.parent().unwrap_or(path).canonicalize().map_err(unreadable)?;
        files.push(folder.join(path.file_name().unwrap_or_default()));
    } else {
        return Err(no_plans(format!("{as_given} is not a Markdown file")));
    }
    Ok(())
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
    limits::check_prompt(&format!("The plan {path}"), plan.as_ref().map_or(0, |plan| plan.text.len()))?;
    Ok(plan.map_err(|why| why.to_string()))
}
