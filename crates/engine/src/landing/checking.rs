//! Runs the checks of a target's trains, and remembers how they went.

use std::collections::HashMap;

use coppice_api::TrainCheck;
use coppice_core::train::Known;
use coppice_core::{Occasion, Result};

use super::car::Car;
use super::land::Pass;
use super::stack::Placed;
use crate::engine::Engine;
use crate::jobs::Job;
use crate::jobs::command::Ran;
use crate::store::now;
use crate::support::OrWarn;
use crate::workspace::{Scratch, green_key};

/// A check that is called for.
pub struct Wanted {
    /// Whose settings, variables and ports it runs with.
    pub lead: Car,
    /// The target's tip, and the cars on top of it. There are none when a commit is checked by itself.
    pub tip: String,
    pub cars: Vec<Car>,
    pub commit: String,
    pub tree: String,
}

impl Wanted {
    pub fn of_stack(tip: &str, below: &[Placed], top: &Placed) -> Self {
        Self {
            lead: top.car.clone(),
            tip: tip.into(),
            cars: below.iter().chain([top]).map(|placed| placed.car.clone()).collect(),
            commit: top.layer.commit.clone(),
            tree: top.layer.tree.clone(),
        }
    }

    pub fn of_commit(tip: &str, lead: &Car, commit: &str, tree: String) -> Self {
        Self { lead: lead.clone(), tip: tip.into(), cars: Vec::new(), commit: commit.into(), tree }
    }

    pub fn is_ahead(&self) -> bool {
        self.lead.approval.is_none()
    }

    pub fn shown(&self) -> TrainCheck {
        TrainCheck {
            command: self.lead.check().unwrap_or_default().into(),
            tasks: self.cars.iter().map(|car| car.id().clone()).collect(),
            is_ahead: self.is_ahead(),
            started_at: now(),
        }
    }

    pub async fn run(&self, job: &Job<'_>) -> Result<Ran> {
        let scratch = Scratch::for_landing(job).await;
        let check = self.lead.check().unwrap_or_default();
        let ran = scratch
            .check(&self.commit, check, self.lead.task.place.check_folder(), Occasion::Landing)
            .await?;
        // Clearing away what it left is then not part of the wait after an approval.
        if self.is_ahead() && scratch.renew(&self.tip).await.or_warn("clean a scratch worktree").is_some() {
            scratch.leave_clean(&self.tip);
        }
        Ok(ran)
    }
}

/// Passes are stored for good. Failures are kept only here, since their cause may lie outside the files.
#[derive(Default)]
pub struct Results {
    /// With how often each has failed.
    failures: HashMap<String, (u32, Ran)>,
    passes: HashMap<String, Ran>,
}

fn key(car: &Car, tree: &str) -> String {
    green_key(&car.recipe(), tree)
}

impl Results {
    pub fn note(&mut self, wanted: &Wanted, ran: Ran) {
        let key = key(&wanted.lead, &wanted.tree);
        if ran.result.passed {
            self.passes.insert(key, ran);
        } else {
            let times = self.failures.get(&key).map_or(0, |(times, _)| *times);
            self.failures.insert(key, (times + 1, ran));
        }
    }

    /// What is known of `tree` under the check of `car`. A pass from before `since` does not count.
    pub async fn known(&self, engine: &Engine, car: &Car, tree: &str, since: i64) -> Result<Known> {
        let key = key(car, tree);
        if car.check().is_none()
            || engine
                .store
                .read()
                .await?
                .passed_at(&car.task.project, &key)
                .await?
                .is_some_and(|at| at >= since)
        {
            return Ok(Known::Passed);
        }
        Ok(self.failures.get(&key).map_or(Known::Unchecked, |(times, _)| Known::Failed(*times)))
    }

    pub fn failure(&self, car: &Car, tree: &str) -> Option<&Ran> {
        self.failures.get(&key(car, tree)).map(|(_, ran)| ran)
    }

    pub fn pass(&self, car: &Car, tree: &str) -> Pass {
        Pass { ran: self.passes.get(&key(car, tree)).cloned(), was_flaky: self.failure(car, tree).is_some() }
    }

    pub fn forget_failures(&mut self) {
        self.failures.clear();
    }

    /// Keeps the output of a few passes, for the approvals that are to come.
    pub fn shrink(&mut self) {
        const MOST: usize = 64;
        if self.passes.len() > MOST {
            self.passes.clear();
        }
    }
}
