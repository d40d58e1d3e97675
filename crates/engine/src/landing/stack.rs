//! Stacks submissions on a target as trial commits. No hook runs for these and nothing is signed, so they can be
//! made and thrown away freely.

use std::collections::HashMap;

use coppice_core::{ErrorCode, Result, TaskId, backlog};
use coppice_git::{Method, Repo, Worktree};

use super::car::Car;
use super::merging::{self, Merged, Misfit};
use crate::jobs::Job;
use crate::workspace::Scratch;

/// A car on top of those before it.
#[derive(Clone)]
pub struct Placed {
    pub car: Car,
    pub layer: Layer,
}

#[derive(Clone)]
pub struct Layer {
    /// The trial commit below, and this one. They are the same if it changes nothing.
    pub onto: String,
    pub commit: String,
    /// Its files before and after Coppice marks its plan as done, or takes the mark back. Hooks see the first.
    pub unmarked: String,
    pub tree: String,
}

#[derive(Default)]
pub struct Stack {
    pub placed: Vec<Placed>,
    /// Those that do not fit on the target itself. One that only does not fit on another car waits for its turn.
    pub misfits: Vec<(Car, Misfit)>,
}

/// Remembers the merges on one tip, so that none is repeated.
#[derive(Default)]
pub struct Stacker {
    tip: String,
    known: HashMap<(String, TaskId, u32, bool), std::result::Result<Layer, Misfit>>,
}

impl Stacker {
    /// Stacks up to `most` of the cars.
    pub async fn stack(&mut self, job: &Job<'_>, tip: &str, cars: &[Car], most: usize) -> Result<Stack> {
        if self.tip != tip {
            *self = Self { tip: tip.into(), known: HashMap::new() };
        }
        let mut stack = Stack::default();
        let mut ready = None;
        for car in cars {
            let onto = stack.placed.last().map_or(tip, |below| &below.layer.commit).to_owned();
            let key = (onto.clone(), car.id().clone(), car.submission.number, car.reverts());
            let outcome = match self.known.get(&key) {
                Some(known) => known.clone(),
                None => {
                    let placed = async {
                        let scratch = match &mut ready {
                            Some(scratch) => scratch,
                            None => {
                                let scratch = Scratch::for_landing(job).await;
                                scratch.renew(tip).await?;
                                ready.insert(scratch)
                            }
                        };
                        Box::pin(place(job, scratch, tip, &onto, car)).await
                    };
                    match placed.await {
                        Ok(outcome) => self.known.entry(key).or_insert(outcome).clone(),
                        Err(error) if error.code == ErrorCode::Storage || job.control.is_stopped() => {
                            return Err(error);
                        }
                        Err(error) => {
                            ready = None;
                            Err(Misfit::Refused(error.sentence()))
                        }
                    }
                }
            };
            match outcome {
                Ok(layer) => stack.placed.push(Placed { car: car.clone(), layer }),
                Err(misfit) if onto == tip => stack.misfits.push((car.clone(), misfit)),
                Err(_) => {}
            }
            if stack.placed.len() == most {
                break;
            }
        }
        if let Some(scratch) = ready {
            scratch.leave_clean(tip);
        }
        Ok(stack)
    }
}

async fn place(
    job: &Job<'_>,
    scratch: &Scratch<'_>,
    tip: &str,
    onto: &str,
    car: &Car,
) -> Result<std::result::Result<Layer, Misfit>> {
    let merged = if car.reverts() {
        undo(job, scratch, onto, car).await?
    } else {
        let own = (tip.to_owned(), car.submission.base.clone());
        match scratch.git(move |repo, _| Ok(repo.merge_base(&own.0, &own.1)? == Some(own.1))).await? {
            true => merging::merge(job, scratch, tip, onto, car).await?,
            false => Merged::Misfit(Misfit::Rewritten),
        }
    };
    let unmarked = match merged {
        Merged::Tree(tree) => tree,
        Merged::Misfit(misfit) => return Ok(Err(misfit)),
    };
    let checkout = job.project.repo_at(car.task.place.checkout.as_deref());
    let car = car.clone();
    let onto = onto.to_owned();
    scratch
        .git(move |repo, scratch| {
            if unmarked == repo.tree_of(&onto)? {
                if car.reverts() {
                    let target = &car.task.workspace.target;
                    return Ok(Err(Misfit::Refused(format!(
                        "Its change is no longer on {target}, so there is nothing to undo."
                    ))));
                }
                return Ok(Ok(Layer { commit: onto.clone(), onto, tree: unmarked.clone(), unmarked }));
            }
            let tree = match car.plan_to_mark() {
                // The user's uncommitted edits would hold the landing up, so such a plan is marked where it is.
                Some(plan) => scratch.tree_with_edit(&unmarked, plan.file, |bytes| {
                    backlog::mark_done(plan, bytes).filter(|_| !checkout.is_edited(plan.file).unwrap_or(true))
                })?,
                None => unmarked.clone(),
            };
            let unmarked = match car.task.plan_to_mark().filter(|_| car.reverts()) {
                Some(plan) => scratch.tree_with_file_of(&tree, plan.file, &onto)?,
                None => unmarked,
            };
            let merged_in = (car.method() == Method::Merge).then_some(car.submission.head.as_str());
            let parents: Vec<_> = [onto.as_str()].into_iter().chain(merged_in).collect();
            let message = car.own_message().or(car.submission.message.as_deref()).unwrap_or(&car.task.title);
            Ok(Ok(Layer { commit: repo.trial_commit(&tree, &parents, message)?, onto, unmarked, tree }))
        })
        .await
}

async fn undo(job: &Job<'_>, scratch: &Scratch<'_>, onto: &str, car: &Car) -> Result<Merged> {
    let landed = car.task.phase().landed().unwrap_or_default().to_owned();
    let before = job.engine.store.read().await?.onto_for(car.id(), &landed).await?.unwrap_or_default();
    let onto = onto.to_owned();
    let task = car.task.clone();
    let undo = move |repo: &Repo, scratch: &Worktree| {
        // Other tasks have ticked the lines next to this one's, which git would call a conflict.
        let mut item = None;
        if let Some(place) = task.plan_to_mark().filter(|place| place.part.is_some()) {
            let (old, new) = (repo.file(&before, place.file)?, repo.file(&landed, place.file)?);
            let marked = |bytes: &Option<Vec<u8>>| backlog::mark_done(place, bytes.as_ref()?);
            let is_only_marked = old != new && marked(&old) == marked(&new);
            item = old.filter(|_| is_only_marked).map(|old| (place, old));
        }
        let change = match &item {
            Some((place, _)) => scratch.tree_with_file_of(&repo.tree_of(&landed)?, place.file, &before)?,
            None => landed,
        };
        let tree = match repo.undoing(&onto, &before, &change)? {
            Ok(commit) => repo.tree_of(&commit)?,
            Err(paths) => return Ok(Merged::Misfit(Misfit::Conflict(paths))),
        };
        Ok(Merged::Tree(match item {
            Some((place, old)) => {
                scratch.tree_with_edit(&tree, place.file, |now| backlog::take_back(place, now, &old))?
            }
            None => tree,
        }))
    };
    scratch.git(undo).await
}
