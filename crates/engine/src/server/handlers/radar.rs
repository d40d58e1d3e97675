//! Which open tasks will conflict, with their target or with each other, before anyone reviews.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::PoisonError;

use coppice_api::calls::GetRadar;
use coppice_api::{Clash, Conflicts, Radar};
use coppice_core::merging::{is_list, may_keep_both};
use coppice_core::{Result, State};
use coppice_git::{ChangeKind, Repo};

use crate::engine::KnownMerges;
use crate::store::{Checkout, SubmissionRow, TaskRow};
use crate::tasks::caller::Context;
use crate::verify;

const MOST_KNOWN: usize = 300_000;

/// By target.
type Tips = HashMap<String, String>;

struct Work {
    task: TaskRow,
    head: String,
    paths: HashSet<String>,
    lines: u32,
}

pub async fn radar(cx: &Context, _: GetRadar) -> Result<Radar> {
    let project = cx.project().await?;
    let mut db = cx.store.read().await?;
    let tasks = cx.visible(&mut db, &project.id, Some(0)).await?;
    let submissions = db.latest_submissions(&tasks).await?;
    drop(db);
    let engine = cx.engine.clone();
    cx.git(move || {
        let repo = project.repo();
        // A second request waits here, and then finds the merges done.
        let mut known = engine.merges.lock().unwrap_or_else(PoisonError::into_inner);
        if known.conflicts.len() + known.snapshots.len() > MOST_KNOWN {
            *known = KnownMerges::default();
        }
        let mut tips = HashMap::new();
        for target in tasks.iter().map(|task| &task.workspace.target).collect::<HashSet<_>>() {
            tips.extend(repo.tip(target)?.map(|tip| (target.clone(), tip)));
        }
        let is_open = |task: &&TaskRow| {
            task.workspace.checkout == Checkout::Ready
                && task.facts().may_land()
                && task.composition.purpose != coppice_core::Purpose::Entrant
                && (task.state().is_busy() || task.state() == State::Review)
        };
        // A worktree that cannot be read just now has its own error elsewhere.
        let work: Vec<_> = tasks
            .iter()
            .filter(is_open)
            .filter_map(|task| {
                engine
                    .supervisor_for(task)
                    .ok()?
                    .run(|| work(&repo, task, &submissions, &tips, &mut known))
                    .ok()
            })
            .collect();
        let conflicts = conflicts(&repo, &work, &tips, &mut known)?;

        // Clean ones first, those that others wait for before the rest. Among the tangled, the
        // larger goes first, so that the smaller is the one to be redone.
        let mut in_review: Vec<_> =
            work.iter().zip(&conflicts).filter(|(work, _)| work.task.state() == State::Review).collect();
        in_review.sort_by_cached_key(|(work, its)| {
            let dependants = tasks.iter().filter(|other| other.after.contains(&work.task.id)).count();
            let size = if its.with_tasks.is_empty() { 0 } else { work.lines };
            (
                !its.with_target.is_empty(),
                std::cmp::Reverse(dependants),
                its.with_tasks.len(),
                std::cmp::Reverse(size),
            )
        });
        let order = in_review.iter().map(|(work, _)| work.task.id.clone()).collect();
        Ok(Radar {
            order,
            conflicts: conflicts
                .into_iter()
                .filter(|its| !its.with_target.is_empty() || !its.with_tasks.is_empty())
                .collect(),
        })
    })
    .await
}

fn work(
    repo: &Repo,
    task: &TaskRow,
    submissions: &[SubmissionRow],
    tips: &Tips,
    known: &mut KnownMerges,
) -> coppice_git::Result<Work> {
    let head = match submissions.iter().find(|submission| submission.task == task.id) {
        Some(submission) if matches!(task.state(), State::Review | State::Landing) => submission.head.clone(),
        _ => match known.snapshots.entry((task.tree().head()?, task.tree().snapshot_tree()?)) {
            Entry::Occupied(same) => same.get().clone(),
            Entry::Vacant(new) => {
                let commit = repo.trial_commit(&new.key().1, &[&new.key().0], "Snapshot of a worktree")?;
                new.insert(commit).clone()
            }
        },
    };
    let shared =
        tips.get(&task.workspace.target).map(|tip| repo.merge_base(tip, &head)).transpose()?.flatten();
    let changes = repo.changes(shared.as_ref().or(task.workspace.base.as_ref()).unwrap_or(&head), &head)?;
    let stat = verify::stat(&changes);
    let mut paths = HashSet::new();
    for change in changes {
        if let ChangeKind::Renamed(from) = change.kind {
            paths.insert(from);
        }
        paths.insert(change.path);
    }
    Ok(Work { task: task.clone(), head, paths, lines: stat.additions + stat.deletions })
}

/// The paths on which `this` would not land after `other` without an agent.
fn clash(repo: &Repo, other: &str, this: &Work, known: &mut KnownMerges) -> coppice_git::Result<Vec<String>> {
    let found = match known.conflicts.entry((other.into(), this.head.clone())) {
        Entry::Occupied(same) => same.into_mut(),
        Entry::Vacant(new) => {
            let conflicts = repo.conflicts(other, &this.head)?.into_iter();
            new.insert(
                conflicts
                    .map(|conflict| {
                        let may_be_one = !conflict.is_new() || is_list(&conflict.path);
                        Ok((conflict.path.clone(), may_be_one && conflict.with_both(repo)?.is_some()))
                    })
                    .collect::<coppice_git::Result<_>>()?,
            )
        }
    };
    let has_check = this.task.settings.check.is_some();
    let real = found.iter().filter(|(path, both_added)| !(*both_added && may_keep_both(path, has_check)));
    Ok(real.map(|(path, _)| path.clone()).collect())
}

fn conflicts(
    repo: &Repo,
    work: &[Work],
    tips: &Tips,
    known: &mut KnownMerges,
) -> coppice_git::Result<Vec<Conflicts>> {
    let mut all = Vec::<Conflicts>::new();
    for (index, this) in work.iter().enumerate() {
        let target = &this.task.workspace.target;
        let tip = tips.get(target).filter(|_| !this.paths.is_empty());
        let with_target = tip.map_or(Ok(Vec::new()), |tip| clash(repo, tip, this, known))?;
        let mut with_tasks = Vec::new();
        // Only tasks that touch the same file can conflict, which spares most of the merges.
        for (earlier, other) in work[..index].iter().enumerate().filter(|(_, other)| {
            other.task.workspace.target == *target && !other.paths.is_disjoint(&this.paths)
        }) {
            let mut files = clash(repo, &other.head, this, known)?;
            // The rest are between one of them and the newer target that the other started from.
            files.retain(|path| this.paths.contains(path) && other.paths.contains(path));
            if !files.is_empty() {
                all[earlier].with_tasks.push(Clash { task: this.task.id.clone(), files: files.clone() });
                with_tasks.push(Clash { task: other.task.id.clone(), files });
            }
        }
        all.push(Conflicts { task: this.task.id.clone(), with_target, with_tasks });
    }
    Ok(all)
}
