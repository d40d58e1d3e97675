//! Takes the next step for approvals that can share a train.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use coppice_core::Result;
use coppice_core::task::Cause;
use coppice_core::train::{self, Known, Move};
use coppice_git::Obstacle;

use super::car::Car;
use super::checking::{Results, Wanted};
use super::land::{self, Landing};
use super::outcomes;
use super::stack::{Placed, Stacker};
use crate::jobs::Job;
use crate::store::now;

/// A lock that lasts longer than this is put to the human.
const BRIEF_LOCK: Duration = Duration::from_secs(10);
/// Before blaming a task, the target is checked again if its pass is older than this, or after this many tasks in a row
/// have been blamed. A service that the check needs may have gone down.
const STALE_PASS_MS: i64 = 10 * 60 * 1000;
const BLAMES_IN_A_ROW: u32 = 2;

pub enum Step {
    /// Something has changed, so the rows must be read again.
    Again,
    /// The target moved before the train could land.
    Missed,
    Check(Box<Wanted>),
    /// Nothing can be done until something changes, in these folders of the user's or elsewhere.
    Wait {
        folders: Vec<PathBuf>,
        brief: Option<String>,
    },
}

/// What a target's job remembers from one step to the next.
pub struct Driver {
    pub stacker: Stacker,
    pub results: Results,
    length: usize,
    blames_in_a_row: u32,
    /// A pass of the target from before this does not clear it.
    doubted_since: i64,
    locked_since: Option<Instant>,
}

impl Default for Driver {
    fn default() -> Self {
        Self {
            stacker: Stacker::default(),
            results: Results::default(),
            length: train::LONGEST,
            blames_in_a_row: 0,
            doubted_since: 0,
            locked_since: None,
        }
    }
}

impl Driver {
    pub async fn step(&mut self, job: &Job<'_>, tip: &str, mut cars: Vec<Car>) -> Result<Step> {
        let Job { engine, project, .. } = job;
        let own = crate::project::own_settings(&engine.config()?, project);
        let checks_each = own.check_each_commit.or(job.task.settings.check_each_commit) == Some(true);
        let mut folders = Vec::new();
        let (placed, obstacle) = loop {
            let stack =
                self.stacker.stack(job, tip, &cars, if checks_each { 1 } else { self.length }).await?;
            if !stack.misfits.is_empty() {
                for (car, misfit) in stack.misfits {
                    outcomes::misfit(engine, project, tip, &car, misfit).await?;
                }
                return Ok(Step::Again);
            }
            let Some(top) = stack.placed.last() else { return Ok(Step::Wait { folders, brief: None }) };
            let repo = project.repo();
            let ends = (job.task.workspace.target.clone(), tip.to_owned(), top.layer.commit.clone());
            let found = job.git(move || repo.obstacle(&ends.0, &ends.1, &ends.2)).await?;
            folders.extend(found.iter().flat_map(|(_, folders)| folders.clone()));
            match found {
                Some((Obstacle::Edits(paths), _)) => {
                    let held = hold_for_edits(job, &stack.placed, paths).await?;
                    cars.retain(|car| !held.iter().any(|other| other.id() == car.id()));
                }
                found => break (stack.placed, found.map(|(obstacle, _)| obstacle)),
            }
        };
        let is_in_checkout = |car: &&Car| {
            matches!(car.task.phase().hold(), Some(Cause::EditsInTheWay { .. } | Cause::CheckoutBusy { .. }))
        };
        if obstacle.is_none() {
            self.locked_since = None;
            let freed: Vec<_> =
                placed.iter().map(|placed| &placed.car).filter(is_in_checkout).cloned().collect();
            outcomes::hold(engine, &freed, None).await?;
        }

        let lead = &placed[0].car;
        let tip_tree = tree_of(job, tip).await?;
        let target = self
            .results
            .known(engine, lead, &tip_tree, self.doubted_since.max(now() - STALE_PASS_MS))
            .await?;
        let mut stack = Vec::new();
        for Placed { layer, .. } in &placed {
            // The target already has all of it.
            stack.push(if layer.commit == tip {
                Known::Passed
            } else {
                self.results.known(engine, lead, &layer.tree, 0).await?
            });
        }
        let next = train::plan(target, &stack);
        let step = match next {
            Move::Check(0) => Step::Check(Box::new(Wanted::of_commit(tip, lead, tip, tip_tree))),
            Move::Check(count) => {
                Step::Check(Box::new(Wanted::of_stack(tip, &placed[..count - 1], &placed[count - 1])))
            }
            Move::Land(count) => match obstacle {
                Some(obstacle) => return self.wait_for(job, &cars, obstacle, folders).await,
                None => self.land(job, tip, &placed[..count], folders).await?,
            },
            Move::Blame => self.blame(job, tip, &placed[0]).await?,
            Move::TargetIsRed if lead.reverts() => self.blame(job, tip, &placed[0]).await?,
            Move::TargetIsRed => self.on_red_target(job, tip, &tip_tree, &cars, &placed, folders).await?,
        };
        self.length = train::next_length(self.length, next);
        Ok(step)
    }

    async fn land(
        &mut self,
        job: &Job<'_>,
        tip: &str,
        placed: &[Placed],
        folders: Vec<PathBuf>,
    ) -> Result<Step> {
        let pass = placed.last().map(|top| self.results.pass(&top.car, &top.layer.tree)).unwrap_or_default();
        match Box::pin(land::land(job, tip, placed, pass)).await? {
            Landing::Done => self.blames_in_a_row = 0,
            Landing::Changed => {}
            Landing::Missed => return Ok(Step::Missed),
            Landing::Blocked(obstacle) => {
                let cars: Vec<_> = placed.iter().map(|placed| placed.car.clone()).collect();
                return self.wait_for(job, &cars, obstacle, folders).await;
            }
        }
        Ok(Step::Again)
    }

    async fn blame(&mut self, job: &Job<'_>, tip: &str, Placed { car, layer }: &Placed) -> Result<Step> {
        if let Some(ran) = self.results.failure(car, &layer.tree) {
            outcomes::blame(job.engine, &job.project, tip, car, ran).await?;
        }
        self.blames_in_a_row += 1;
        if self.blames_in_a_row >= BLAMES_IN_A_ROW {
            self.doubted_since = now();
        }
        Ok(Step::Again)
    }

    async fn wait_for(
        &mut self,
        job: &Job<'_>,
        cars: &[Car],
        obstacle: Obstacle,
        folders: Vec<PathBuf>,
    ) -> Result<Step> {
        let target = job.task.workspace.target.clone();
        let cause = match obstacle {
            Obstacle::Lock(_)
                if self.locked_since.get_or_insert_with(Instant::now).elapsed() < BRIEF_LOCK =>
            {
                return Ok(Step::Wait {
                    folders,
                    brief: Some("waiting for git to finish in your checkout".into()),
                });
            }
            Obstacle::Lock(lock) => {
                Cause::CheckoutBusy { target, what: format!("git's lock {}", lock.display()) }
            }
            Obstacle::InProgress(what) => {
                Cause::CheckoutBusy { target, what: format!("an unfinished {what}") }
            }
            Obstacle::Edits(paths) => Cause::EditsInTheWay { target, paths },
        };
        outcomes::hold(job.engine, cars, Some(cause)).await.map(|()| Step::Wait { folders, brief: None })
    }

    /// The whole stack fails too. One car may still fix the target, with another that is bad beside it.
    async fn on_red_target(
        &mut self,
        job: &Job<'_>,
        tip: &str,
        tip_tree: &str,
        cars: &[Car],
        placed: &[Placed],
        folders: Vec<PathBuf>,
    ) -> Result<Step> {
        for car in cars.iter().rev() {
            let Some(alone) = self.stacker.stack(job, tip, std::slice::from_ref(car), 1).await?.placed.pop()
            else {
                continue;
            };
            match self.results.known(job.engine, car, &alone.layer.tree, 0).await? {
                Known::Passed => return self.land(job, tip, &[alone], folders).await,
                Known::Failed(_) => continue,
                Known::Unchecked => {}
            }
            // What was written on a green base was not meant as the fix, and has had its chance in the stack.
            if placed.iter().any(|placed| placed.car.id() == car.id()) {
                let base = &car.submission.base;
                let base_tree = tree_of(job, base).await?;
                match self.results.known(job.engine, car, &base_tree, 0).await? {
                    Known::Unchecked => {
                        return Ok(Step::Check(Box::new(Wanted::of_commit(tip, car, base, base_tree))));
                    }
                    Known::Passed => continue,
                    Known::Failed(_) => {}
                }
            }
            return Ok(Step::Check(Box::new(Wanted::of_stack(tip, &[], &alone))));
        }
        let cause = self.results.failure(&placed[0].car, tip_tree).map(|ran| Cause::TargetRed {
            target: job.task.workspace.target.clone(),
            command: ran.result.command.clone(),
            log: ran.log_tail(),
        });
        outcomes::hold(job.engine, cars, cause).await.map(|()| Step::Wait { folders, brief: None })
    }
}

pub async fn tree_of(job: &Job<'_>, commit: &str) -> Result<String> {
    let repo = job.project.repo();
    let commit = commit.to_owned();
    job.git(move || repo.tree_of(&commit)).await
}

/// Holds the cars that would overwrite the user's work at `paths`, and returns them.
async fn hold_for_edits(job: &Job<'_>, placed: &[Placed], paths: Vec<String>) -> Result<Vec<Car>> {
    let mut held = Vec::new();
    for Placed { car, layer } in placed {
        let repo = job.project.repo();
        let layer = layer.clone();
        let changed = job.git(move || repo.changed_paths(&layer.onto, &layer.commit)).await?;
        let overlaps = |path: &&String| {
            changed.iter().any(|own| Path::new(own).starts_with(path) || Path::new(path).starts_with(own))
        };
        let own: Vec<_> = paths.iter().filter(overlaps).cloned().collect();
        held.extend((!own.is_empty()).then(|| (car.clone(), own)));
    }
    if held.is_empty() {
        held.extend(placed.iter().map(|placed| (placed.car.clone(), paths.clone())));
    }
    for (car, paths) in &held {
        let cause = Cause::EditsInTheWay { target: job.task.workspace.target.clone(), paths: paths.clone() };
        outcomes::hold(job.engine, std::slice::from_ref(car), Some(cause)).await?;
    }
    Ok(held.into_iter().map(|(car, _)| car).collect())
}
