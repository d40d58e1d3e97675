//! The job that lands one target's approvals, and works ahead of them while there are none.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use coppice_core::task::Cause;
use coppice_core::{Error, ErrorCode, ProjectId, Result};
use tokio::time::{Instant, sleep_until, timeout};

use super::ahead::{self, Compared};
use super::car::{self, Car};
use super::checking::Wanted;
use super::train::{Driver, Step};
use super::waking::Signals;
use super::{land, outcomes, pull_request};
use crate::engine::Engine;
use crate::jobs::Job;
use crate::store::{ProjectRow, Touched};
use crate::support::OrWarn;
use crate::support::trains::Status;

/// A script that approves one task at a time takes less than this between them.
const GATHER_MS: i64 = 250;
/// Work on tasks in review waits this long, since the target or the queue is often about to change again.
const SETTLE: Duration = Duration::from_millis(1500);
/// The human is told once the target has moved under this many checks in a row.
const MISSES_TO_TELL: u32 = 3;
const LOOK_AT_LOCK: Duration = Duration::from_secs(1);
/// A held check is run again after this long, and then twice as long each time. Its cause may be outside the files.
const FIRST_RETRY: Duration = Duration::from_secs(10 * 60);

struct Line<'a> {
    engine: &'a Engine,
    project: ProjectRow,
    target: String,
    signals: Signals<'a>,
    driver: Driver,
    /// For the tasks in review, whose failures must not count against an approval.
    scout: Driver,
    compared: Compared,
    misses: u32,
    /// The recipes whose check cannot be run.
    unrunnable: HashSet<String>,
    retry_at: Option<Instant>,
    retry_after: Duration,
}

/// Runs until no task has that target, or the repository is moved.
pub async fn run(engine: &Engine, project: &ProjectId, target: &str) -> Result<()> {
    let project = engine.store.read().await?.project(project).await?;
    let mut line = Line {
        signals: Signals::new(engine, &project, target)?,
        target: target.into(),
        driver: Driver::default(),
        scout: Driver::default(),
        compared: Compared::default(),
        misses: 0,
        unrunnable: HashSet::new(),
        retry_at: None,
        retry_after: FIRST_RETRY,
        engine,
        project,
    };
    let mut settled_at = None;
    while !line.signals.is_over {
        line.signals.branch.renew()?;
        let cars = line.approved().await?;
        if !cars.is_empty() {
            settled_at = None;
            Box::pin(line.serve(cars)).await?;
            continue;
        }
        line.rest();
        let is_settled = tokio::select! {
            signal = line.signals.next() => signal.map(|()| false)?,
            () = sleep_until(*settled_at.get_or_insert_with(|| Instant::now() + SETTLE)) => true,
        };
        if is_settled && line.approved().await?.is_empty() {
            settled_at = None;
            while !line.signals.is_over
                && Box::pin(line.work_ahead()).await.or_warn("work ahead of approvals") == Some(true)
            {
            }
            if !line.signals.is_over
                && line.approved().await?.is_empty()
                && !std::mem::take(&mut line.signals.has_news)
            {
                line.signals.next().await?;
            }
        }
    }
    Ok(())
}

impl Line<'_> {
    async fn approved(&self) -> Result<Vec<Car>> {
        Car::approved(&mut self.engine.store.read().await?, &self.project.id, &self.target).await
    }

    async fn tip(&self) -> Result<Option<String>> {
        let repo = self.project.repo();
        let target = self.target.clone();
        self.engine.git(move || repo.tip(&target)).await
    }

    fn show(&self, change: impl FnOnce(&mut Status)) {
        if self.engine.trains.update(&self.project.id, &self.target, change) {
            self.engine
                .store
                .announce(Touched { project: Some(self.project.id.clone()), ..Touched::default() });
        }
    }

    fn rest(&mut self) {
        self.driver.results.forget_failures();
        self.driver.results.shrink();
        self.unrunnable.clear();
        self.signals.checkout = None;
        self.misses = 0;
        self.retry_at = None;
        self.retry_after = FIRST_RETRY;
        self.show(|status| {
            *status = Status { warnings: std::mem::take(&mut status.warnings), ..Status::default() }
        });
    }

    /// Takes one step for the approvals, or waits until one can be taken.
    async fn serve(&mut self, cars: Vec<Car>) -> Result<()> {
        // Once the clock has been put back, a time that was near may seem far off.
        let is_undoable = |until: i64| (1..=30_000).contains(&(until - crate::store::now()));
        if cars.iter().any(|car| car.task.composition.undoable_until.is_some_and(is_undoable)) {
            tokio::time::sleep(Duration::from_millis(GATHER_MS.unsigned_abs())).await;
            return Ok(());
        }
        let mut should_retry = self.retry_at.take_if(|at| *at <= Instant::now()).is_some();
        self.show(|status| {
            should_retry |= std::mem::take(&mut status.should_retry);
            status.is_blocked &= self.misses >= MISSES_TO_TELL;
        });
        if should_retry {
            self.driver.results.forget_failures();
            self.unrunnable.clear();
        }
        if let Some(car) = cars.iter().find(|car| car.is_pull_request()) {
            return Box::pin(pull_request::propose(self.engine, car)).await;
        }
        let gone = || {
            Error::new(
                ErrorCode::NotFound,
                format!("The target branch {} no longer exists", self.target),
                "Create it again, then approve again.",
            )
        };
        let tip = match self.tip().await.and_then(|tip| tip.ok_or_else(gone)) {
            Ok(tip) => tip,
            Err(error) => {
                return outcomes::refuse(self.engine, &self.project, &cars, &error.sentence()).await;
            }
        };
        if land::recover(self.engine, &tip, &cars).await? {
            return Ok(());
        }
        let newest =
            cars.iter().filter_map(|car| car.approval.as_ref()).map(|approval| approval.created_at).max();
        let mut all_folders = Vec::new();
        let mut waits_for = None;
        for cars in car::trains(cars)
            .into_iter()
            .filter(|cars| !self.unrunnable.contains(&cars[0].recipe()))
            .collect::<Vec<_>>()
        {
            let job = Job::begin(self.engine, &cars[0].task).await?;
            let step = match Box::pin(self.driver.step(&job, &tip, cars.clone())).await {
                Err(_) if job.control.is_stopped() => Step::Again,
                step => step?,
            };
            drop(job);
            match step {
                Step::Again => {
                    self.misses = 0;
                    return Ok(());
                }
                Step::Missed => return self.note_miss(&cars).await,
                Step::Check(wanted) => {
                    let early = (newest.unwrap_or(0) + GATHER_MS - crate::store::now()).min(GATHER_MS);
                    if early > 0 {
                        tokio::time::sleep(Duration::from_millis(early.unsigned_abs())).await;
                        return Ok(());
                    }
                    return self.check_for(&cars, &wanted).await;
                }
                Step::Wait { folders, brief } => {
                    all_folders.extend(folders);
                    waits_for = waits_for.or(brief);
                }
            }
        }
        self.wait(all_folders, waits_for).await
    }

    async fn wait(&mut self, folders: Vec<PathBuf>, waits_for: Option<String>) -> Result<()> {
        self.misses = 0;
        if self.signals.watch_checkout(folders)? {
            // What was in the way may have gone before the watch began.
            return Ok(());
        }
        let retry_at = *self.retry_at.get_or_insert_with(|| {
            self.retry_after *= 2;
            Instant::now() + self.retry_after / 2
        });
        let patience = if waits_for.is_some() {
            LOOK_AT_LOCK
        } else {
            retry_at.saturating_duration_since(Instant::now())
        };
        self.show(|status| {
            status.is_blocked = waits_for.is_none();
            status.waits_for = waits_for;
        });
        timeout(patience, self.signals.next()).await.unwrap_or(Ok(()))
    }

    async fn note_miss(&mut self, cars: &[Car]) -> Result<()> {
        self.misses += 1;
        if self.misses >= MISSES_TO_TELL {
            outcomes::hold(self.engine, cars, Some(Cause::TargetKeepsMoving { target: self.target.clone() }))
                .await?;
            self.show(|status| status.is_blocked = true);
        }
        Ok(())
    }

    async fn check_for(&mut self, cars: &[Car], wanted: &Wanted) -> Result<()> {
        match self.check(wanted).await {
            Ok(()) if self.tip().await?.as_ref() != Some(&wanted.tip) => self.note_miss(cars).await,
            Err(error) if error.code != ErrorCode::Storage => {
                self.unrunnable.insert(wanted.lead.recipe());
                outcomes::hold(self.engine, cars, Some(Cause::CheckCannotRun { error: error.sentence() }))
                    .await
            }
            outcome => outcome,
        }
    }

    /// Runs the check, unless it comes to be of no use.
    async fn check(&mut self, wanted: &Wanted) -> Result<()> {
        let job = Job::begin(self.engine, &wanted.lead.task).await?;
        self.show(|status| {
            status.check = Some(wanted.shown());
            status.waits_for = None;
        });
        let mut run = Box::pin(wanted.run(&job));
        let ran = tokio::select! {
            ran = &mut run => ran,
            moot = self.until_moot(wanted) => {
                moot.or_warn("follow a running check");
                job.control.stop();
                run.await
            }
        };
        self.show(|status| status.check = None);
        self.signals.has_news = true;
        match ran {
            Ok(ran) if wanted.is_ahead() && !ran.result.passed => self.scout.results.note(wanted, ran),
            Ok(ran) => self.driver.results.note(wanted, ran),
            Err(_) if job.control.is_stopped() => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn until_moot(&mut self, wanted: &Wanted) -> Result<()> {
        loop {
            self.signals.branch.renew()?;
            if self.signals.is_over || !self.is_useful(wanted).await? {
                return Ok(());
            }
            self.signals.next().await?;
        }
    }

    async fn is_useful(&self, wanted: &Wanted) -> Result<bool> {
        let approved = self.approved().await?;
        let is_approved = |car: &Car| {
            approved
                .iter()
                .any(|other| other.id() == car.id() && other.submission.number == car.submission.number)
        };
        let is_wanted = if !wanted.is_ahead() {
            wanted.cars.iter().chain([&wanted.lead]).all(is_approved)
        } else if approved.is_empty() {
            let mut db = self.engine.store.read().await?;
            let mut are_in_review = true;
            for car in wanted.cars.iter().chain([&wanted.lead]) {
                are_in_review &= car.current(&mut db).await?.is_some();
            }
            are_in_review && *self.engine.is_idle.borrow()
        } else {
            // The human has approved just what it foresaw.
            let is_foreseen = approved.iter().map(Car::id).eq(wanted.cars.iter().map(Car::id))
                && wanted.cars.iter().all(is_approved);
            self.show(|status| status.check.iter_mut().for_each(|check| check.is_ahead = !is_foreseen));
            is_foreseen
        };
        Ok(is_wanted && self.tip().await?.as_ref() == Some(&wanted.tip))
    }

    /// Returns whether there may be more to do.
    async fn work_ahead(&mut self) -> Result<bool> {
        self.signals.has_news = false;
        let has_reviews =
            !self.engine.store.read().await?.in_review(&self.project.id, &self.target, 1).await?.is_empty();
        if !has_reviews || !self.approved().await?.is_empty() {
            return Ok(false);
        }
        let Some(tip) = self.tip().await? else { return Ok(false) };
        if self.compared.is_behind(&tip) {
            self.scout.results.forget_failures();
            self.show(|status| status.warnings.clear());
        }
        let Self { engine, project, target, scout, compared, .. } = self;
        ahead::resolve_conflicts(engine, project, target, &tip, scout, compared).await?;
        if !*engine.is_idle.borrow() {
            return Ok(false);
        }
        let foresight = ahead::look_ahead(engine, project, target, &tip, scout).await?;
        self.show(|status| status.warnings = foresight.warnings);
        let Some(wanted) = foresight.next else { return Ok(false) };
        self.check(&wanted).await?;
        // After an interruption, things settle again first.
        Ok(self.scout.results.known(self.engine, &wanted.lead, &wanted.tree, 0).await?
            != coppice_core::train::Known::Unchecked)
    }
}
