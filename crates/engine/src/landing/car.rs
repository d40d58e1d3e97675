//! A submission that is to land, or may be.

use coppice_core::backlog::Place;
use coppice_core::{LandMethod, ProjectId, Result, TaskId};
use coppice_git::Method;

use crate::store::{ApprovalRow, Db, SubmissionRow, TaskRow};
use crate::workspace;

#[derive(Clone)]
pub struct Car {
    pub task: TaskRow,
    pub submission: SubmissionRow,
    /// `None` while it is in review.
    pub approval: Option<ApprovalRow>,
}

impl Car {
    /// The oldest approval first.
    pub async fn approved(db: &mut Db, project: &ProjectId, target: &str) -> Result<Vec<Self>> {
        let mut cars = Vec::new();
        for approval in
            db.landing_queue(project).await?.into_iter().filter(|approval| approval.target == target)
        {
            let task = db.task(&approval.task).await?;
            let submission = db.submission(&task.id, Some(approval.submission)).await?.unwrap_or_default();
            cars.push(Self { task, submission, approval: Some(approval) });
        }
        Ok(cars)
    }

    pub async fn in_review(db: &mut Db, tasks: Vec<TaskRow>) -> Result<Vec<Self>> {
        let mut cars = Vec::new();
        for task in tasks {
            let submission = db.submission(&task.id, task.submission).await?;
            cars.extend(submission.map(|submission| Self { task, submission, approval: None }));
        }
        Ok(cars)
    }

    pub fn id(&self) -> &TaskId {
        &self.task.id
    }

    /// Its task as it is now, unless that has moved on from this approval or this review.
    pub async fn current(&self, db: &mut Db) -> Result<Option<TaskRow>> {
        let task = db.task(self.id()).await?;
        let is_same = task.state() == self.task.state()
            && task.life.since == self.task.life.since
            && task.submission == self.task.submission;
        Ok(is_same.then_some(task))
    }

    pub fn reverts(&self) -> bool {
        self.approval.as_ref().is_some_and(|approval| approval.reverts)
    }

    pub fn is_pull_request(&self) -> bool {
        self.task.goes_by_pull_request() && !self.reverts()
    }

    pub fn check(&self) -> Option<&str> {
        self.task.settings.check.as_deref()
    }

    pub fn recipe(&self) -> String {
        workspace::recipe(&self.task, self.check(), self.task.place.check_folder())
    }

    /// The commit message that the human wrote.
    pub fn own_message(&self) -> Option<&str> {
        self.approval.as_ref()?.message.as_deref()
    }

    pub fn method(&self) -> Method {
        match self.task.settings.land {
            _ if self.reverts() => Method::Squash,
            Some(LandMethod::Merge) => Method::Merge,
            // One message is for one commit, and so is the line that closes an issue.
            Some(LandMethod::Rebase) if self.own_message().is_none() && self.task.issue().is_none() => {
                Method::Rebase
            }
            _ => Method::Squash,
        }
    }

    pub fn plan_to_mark(&self) -> Option<Place<'_>> {
        self.task.plan_to_mark().filter(|_| !self.reverts())
    }
}

/// Those that are checked in the same way can share a train. A revert goes alone.
pub fn trains(cars: Vec<Car>) -> Vec<Vec<Car>> {
    let mut trains: Vec<(Option<String>, Vec<Car>)> = Vec::new();
    for car in cars {
        let recipe = (!car.reverts()).then(|| car.recipe());
        match trains.iter_mut().find(|(other, _)| recipe.is_some() && *other == recipe) {
            Some((_, train)) => train.push(car),
            None => trains.push((recipe, vec![car])),
        }
    }
    trains.into_iter().map(|(_, train)| train).collect()
}
