//! Gives drafts their names, branches, places in the queue and dependencies, and stores them.

use std::collections::HashSet;

use coppice_core::{Result, names, order};
use sqlx::types::Json;

use super::draft::{Draft, Drafter};
use super::plans::Found;
use crate::store::{PromptRow, TaskRow, Tx};

impl Drafter<'_> {
    /// Names, orders and stores the drafts. `existing` are the project's tasks, read in `tx`.
    pub async fn store(
        &self,
        tx: &mut Tx,
        existing: &[TaskRow],
        drafts: &mut [Draft],
        done_plans: &[&Found],
    ) -> Result<()> {
        // A branch called `coppice` leaves no room for `coppice/…`.
        let is_blocked = self.start.branches.iter().any(|branch| branch.eq_ignore_ascii_case("coppice"));
        let prefix = if is_blocked { "coppice-" } else { "coppice/" };
        let folder = self.cx.home.data().join("worktrees").join(&self.project.id.0);
        let mut taken: HashSet<_> = existing.iter().map(|task| task.name.clone()).collect();
        let last = tx.positions().await?.1;
        for (row, position) in drafts.iter_mut().map(|draft| &mut draft.row).zip(last + 1..) {
            let is_taken = |name: &str| {
                taken.contains(name)
                    || names::clashes(&format!("{prefix}{name}"), &self.start.branches)
                    || folder.join(name).exists()
            };
            let slug = names::slug(&row.title);
            // Counting up from 2 for each of thousands of equal titles would take quadratic time.
            let crowded = taken.contains(&format!("{slug}-99")).then(|| format!("{slug}-{}", row.id));
            row.name = names::unique(&crowded.unwrap_or(slug), is_taken);
            row.worktree = folder.join(&row.name).display().to_string();
            if row.branch.is_empty() {
                row.branch = format!("{prefix}{}", row.name);
            }
            row.position = position;
            taken.insert(row.name.clone());
        }
        self.link(existing, drafts, done_plans)?;
        for draft in drafts {
            tx.save(&mut draft.row).await?;
            PromptRow { task: draft.row.id.clone(), text: draft.prompt.clone() }.put(tx).await?;
        }
        Ok(())
    }

    fn link(&self, existing: &[TaskRow], drafts: &mut [Draft], done_plans: &[&Found]) -> Result<()> {
        if drafts.iter().all(|draft| draft.after.is_empty()) {
            return Ok(());
        }
        let node = |task: &TaskRow| order::Node {
            id: Some(task.id.clone()),
            name: task.name.clone(),
            title: task.title.clone(),
            plan: task.plan.clone(),
        };
        let may_name = |task: &&TaskRow| {
            self.cx
                .caller
                .as_ref()
                .is_none_or(|caller| task.owners.contains(&caller.id) || task.plan.is_some())
        };
        let mut known: Vec<_> =
            existing.iter().filter(may_name).filter(|task| !task.is_discarded()).map(node).collect();
        let done = |found: &&Found| order::Node {
            title: found.plan.title.clone(),
            plan: Some(found.path.clone()),
            ..Default::default()
        };
        known.extend(done_plans.iter().map(done));
        let new: Vec<_> = drafts.iter().map(|draft| (node(&draft.row), draft.after.clone())).collect();
        for (draft, after) in drafts.iter_mut().zip(order::resolve(&new, &known)?) {
            draft.row.after = Json(after);
        }
        Ok(())
    }
}
