//! Merges one submission onto a commit, and resolves the conflicts that need no judgement.

use std::collections::BTreeSet;

use coppice_core::merging::{is_list, lock_tool, may_keep_both, same_lines};
use coppice_core::{Occasion, Result};
use coppice_git::{Conflict, Merge, Repo, Worktree};

use super::car::Car;
use crate::jobs::Job;
use crate::jobs::command::{self, Command};
use crate::workspace::Scratch;

pub enum Merged {
    /// Every approved line is in this tree, and no other.
    Tree(String),
    Misfit(Misfit),
}

#[derive(Clone)]
pub enum Misfit {
    Conflict(Vec<String>),
    /// `tree` resolves the conflicts in `paths`, but its `locks` are not what was approved.
    Regenerated {
        tree: String,
        paths: Vec<String>,
        locks: Vec<String>,
    },
    /// The target has lost commits that the submission builds on, so more would land than was reviewed.
    Rewritten,
    /// The human must do something first.
    Refused(String),
}

struct Partly {
    tree: String,
    /// All that conflicted.
    paths: Vec<String>,
    locks: Vec<Conflict>,
}

/// The scratch worktree must be at the target's tip, and is left there.
pub async fn merge(job: &Job<'_>, scratch: &Scratch<'_>, tip: &str, onto: &str, car: &Car) -> Result<Merged> {
    let sides = (onto.to_owned(), car.submission.head.clone());
    let has_check = car.check().is_some();
    let partly = scratch.git(move |repo, scratch| {
        keep_both(repo, scratch, scratch.merge_commits(&sides.0, &sides.1)?, has_check)
    });
    let partly = match partly.await? {
        Ok(partly) if partly.locks.is_empty() => return Ok(Merged::Tree(partly.tree)),
        Ok(partly) => partly,
        Err(paths) => return Ok(Merged::Misfit(Misfit::Conflict(paths))),
    };
    let merged = Box::pin(regenerate(job, scratch, onto, partly, has_check)).await;
    scratch.renew(tip).await?;
    merged
}

/// Leaves only lock files to be resolved, or else names all that conflicts.
fn keep_both(
    repo: &Repo,
    scratch: &Worktree,
    merge: Merge,
    has_check: bool,
) -> coppice_git::Result<Result<Partly, Vec<String>>> {
    let paths: Vec<_> = merge.conflicts.iter().map(|conflict| conflict.path.clone()).collect();
    let mut files = Vec::new();
    let mut locks = Vec::new();
    for conflict in merge.conflicts {
        // Two new files of one name are rarely one file, unless that is a list.
        let is_trivial = if conflict.is_new() {
            is_list(&conflict.path)
        } else {
            may_keep_both(&conflict.path, has_check)
        };
        if let Some((tool, [_, ours, _])) = lock_tool(&conflict.path).zip(conflict.texts(repo)?) {
            files.extend((!tool.reads_markers).then(|| (conflict.path.clone(), ours)));
            locks.push(conflict);
        } else if let Some(both) = conflict.with_both(repo)?.filter(|_| is_trivial) {
            files.push((conflict.path, both));
        } else {
            return Ok(Err(paths));
        }
    }
    Ok(Ok(Partly { tree: scratch.tree_with(&merge.tree, &files)?, paths, locks }))
}

async fn regenerate(
    job: &Job<'_>,
    scratch: &Scratch<'_>,
    onto: &str,
    partly: Partly,
    has_check: bool,
) -> Result<Merged> {
    let Partly { tree, paths, locks } = partly;
    let start = (tree.clone(), onto.to_owned());
    scratch
        .renew(&scratch.git(move |repo, _| repo.trial_commit(&start.0, &[&start.1], "Merge")).await?)
        .await?;
    let names: Vec<_> = locks.iter().map(|lock| lock.path.clone()).collect();
    let runs: BTreeSet<_> = names
        .iter()
        .filter_map(|path| Some((lock_tool(path)?.command, path.rsplit_once('/').map(|(folder, _)| folder))))
        .collect();
    for (text, within) in runs {
        let ran = command::run(
            job,
            Command { text, within, occasion: Occasion::Landing, is_setup: true },
            &scratch.worktree,
        )
        .await?;
        if !ran.result.passed {
            return Ok(Merged::Misfit(Misfit::Conflict(paths)));
        }
    }
    scratch
        .git(move |repo, scratch| {
            let tree = scratch.tree_with_own(&tree, &names)?;
            let mut differing = Vec::new();
            for lock in locks {
                let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
                let [base, ours, theirs] = lock.texts(repo)?.unwrap_or_default().map(text);
                let fresh = text(repo.file(&tree, &lock.path)?.unwrap_or_default());
                if fresh.lines().any(|line| line.starts_with("<<<<<<<")) {
                    return Ok(Merged::Misfit(Misfit::Conflict(paths)));
                }
                differing.extend(
                    (!has_check || !same_lines([&base, &theirs], [&ours, &fresh])).then_some(lock.path),
                );
            }
            Ok(if differing.is_empty() {
                Merged::Tree(tree)
            } else {
                Merged::Misfit(Misfit::Regenerated { tree, paths, locks: differing })
            })
        })
        .await
}
