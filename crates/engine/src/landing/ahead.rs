//! Work on tasks in review, while no approval waits: having conflicts resolved, and checking the likely train.

use std::collections::{HashMap, HashSet};

use coppice_core::merging::may_keep_both;
use coppice_core::train::{self, Known};
use coppice_core::{Checkout, Result, TaskId, text};

use super::car::{self, Car};
use super::checking::Wanted;
use super::merging::Misfit;
use super::outcomes;
use super::stack::Placed;
use super::train::{Driver, tree_of};
use crate::engine::Engine;
use crate::jobs::Job;
use crate::store::ProjectRow;

/// Besides the whole train, this many of its first cars are checked, for a human who approves one at a time.
const FIRST_FEW: usize = 2;

/// The submissions that have been compared with one tip.
#[derive(Default)]
pub struct Compared {
    tip: String,
    heads: HashSet<String>,
}

impl Compared {
    pub fn is_behind(&self, tip: &str) -> bool {
        self.tip != tip
    }
}

/// Sends back those that now conflict with the target, before the human spends time on them.
pub async fn resolve_conflicts(
    engine: &Engine,
    project: &ProjectRow,
    target: &str,
    tip: &str,
    driver: &mut Driver,
    compared: &mut Compared,
) -> Result<()> {
    if compared.is_behind(tip) {
        *compared = Compared { tip: tip.into(), heads: HashSet::new() };
    }
    let mut db = engine.store.read().await?;
    let mut tasks = db.in_review_behind(&project.id, target, tip).await?;
    tasks.retain(|task| {
        let has_agent = task.run.number > 0 && task.workspace.checkout == Checkout::Ready;
        // The forge says when a pull request conflicts, with a target that may be ahead of this one.
        has_agent
            && !task.goes_by_pull_request()
            && task.phase().undone().is_none()
            && task.composition.sent_to_merge.as_deref() != Some(tip)
    });
    let mut cars = Car::in_review(&mut db, tasks).await?;
    drop(db);
    cars.retain(|car| compared.heads.insert(car.submission.head.clone()));
    if cars.is_empty() {
        return Ok(());
    }
    let repo = project.repo();
    let onto = tip.to_owned();
    let screen = move || {
        let mut screen = repo.screen();
        cars.retain(|car| {
            screen
                .may_conflict(&onto, &car.submission.head, |path| may_keep_both(path, car.check().is_some()))
        });
        cars
    };
    for car in engine.blocking(screen).await? {
        let job = Job::begin(engine, &car.task).await?;
        let misfit = driver.stacker.stack(&job, tip, std::slice::from_ref(&car), 1).await?.misfits.pop();
        if let Some((car, misfit @ (Misfit::Conflict(_) | Misfit::Regenerated { .. }))) = misfit
            && !has_humans_work(&job, &car).await?
        {
            outcomes::misfit(engine, project, tip, &car, misfit).await?;
        }
    }
    Ok(())
}

/// Whether the human has begun to mark or comment on it, or to edit its files.
async fn has_humans_work(job: &Job<'_>, car: &Car) -> Result<bool> {
    let notes = job.engine.store.read().await?.review_notes(car.id()).await?.unwrap_or_default();
    let worktree = car.task.tree();
    let submitted = car.submission.head.clone();
    Ok(notes.comments.iter().any(|comment| comment.suggested_by.is_none())
        || !notes.viewed.is_empty()
        || job.git(move || Ok(!worktree.changed_since(&submitted)?.is_empty())).await?)
}

#[derive(Default)]
pub struct Foresight {
    pub next: Option<Wanted>,
    pub warnings: HashMap<TaskId, String>,
}

/// The next check that would save time after an approval.
pub async fn look_ahead(
    engine: &Engine,
    project: &ProjectRow,
    target: &str,
    tip: &str,
    driver: &mut Driver,
) -> Result<Foresight> {
    let mut db = engine.store.read().await?;
    let mut tasks = db.in_review(&project.id, target, -1).await?;
    tasks.retain(|task| task.settings.check.is_some() && task.phase().undone().is_none());
    // What the human has opened is the likeliest to be approved next.
    let opened: Vec<_> =
        tasks.iter().filter(|task| task.reviewed == task.submission).rev().take(FIRST_FEW).cloned().collect();
    tasks.truncate(train::LONGEST);
    let opened = Car::in_review(&mut db, opened).await?;
    let cars = Car::in_review(&mut db, tasks).await?;
    drop(db);

    let mut found = Foresight::default();
    let alone = opened.into_iter().map(|car| vec![car]);
    for mut cars in alone.chain(car::trains(cars)).filter(|cars| !cars[0].is_pull_request()) {
        let job = Job::begin(engine, &cars[0].task).await?;
        loop {
            let placed = driver.stacker.stack(&job, tip, &cars, train::LONGEST).await?.placed;
            match next_for(&job, tip, &placed, driver).await? {
                Next::Check(wanted) => return Ok(Foresight { next: Some(*wanted), ..found }),
                Next::Nothing => break,
                Next::Fails(index) => {
                    let culprit = &placed[index].car;
                    found
                        .warnings
                        .entry(culprit.id().clone())
                        .or_insert_with(|| warning(culprit, &placed[..index]));
                    cars.retain(|car| car.id() != culprit.id());
                }
            }
        }
    }
    Ok(found)
}

enum Next {
    Check(Box<Wanted>),
    /// This car is the first with which the stack fails.
    Fails(usize),
    Nothing,
}

async fn next_for(job: &Job<'_>, tip: &str, placed: &[Placed], driver: &Driver) -> Result<Next> {
    let Some(lead) = placed.first().map(|first| &first.car) else { return Ok(Next::Nothing) };
    let mut known = Vec::new();
    for Placed { layer, .. } in placed {
        known.push(if layer.commit == tip {
            Known::Passed
        } else {
            driver.results.known(job.engine, lead, &layer.tree, 0).await?
        });
    }
    let check = |index: usize| Next::Check(Box::new(Wanted::of_stack(tip, &placed[..index], &placed[index])));
    let Some(red) = known.iter().position(|known| matches!(known, Known::Failed(_))) else {
        let mut useful = [placed.len() - 1].into_iter().chain(0..FIRST_FEW.min(placed.len()));
        return Ok(useful.find(|index| known[*index] == Known::Unchecked).map_or(Next::Nothing, check));
    };
    let first_unknown =
        known[..red].iter().rposition(|known| *known == Known::Passed).map_or(0, |green| green + 1);
    if first_unknown == 0 {
        let tree = tree_of(job, tip).await?;
        match driver.results.known(job.engine, lead, &tree, 0).await? {
            Known::Unchecked => return Ok(Next::Check(Box::new(Wanted::of_commit(tip, lead, tip, tree)))),
            Known::Failed(_) => return Ok(Next::Nothing),
            Known::Passed => {}
        }
    }
    Ok(if first_unknown == red { Next::Fails(red) } else { check((first_unknown + red - 1) / 2) })
}

fn warning(car: &Car, below: &[Placed]) -> String {
    let check = car.check().unwrap_or_default();
    let target = &car.task.workspace.target;
    let names: Vec<_> = below.iter().map(|placed| placed.car.task.name.as_str()).collect();
    match names.is_empty() {
        true => format!("Checked ahead, it fails `{check}` once merged with {target}."),
        false => format!(
            "Checked ahead, it fails `{check}` if it lands after {}.",
            text::one_line(&names.join(", "), 200)
        ),
    }
}
