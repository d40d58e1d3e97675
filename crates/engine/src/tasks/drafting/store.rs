//! Gives drafts their names, branches, places in the queue and dependencies, and stores them.

use std::collections::{HashMap, HashSet};

use coppice_core::task::Event;
use coppice_core::{Error, Purpose, Result, TaskId, names, order};
use sqlx::types::Json;

use super::links::{known_tasks, node, pass_on_dependants, with_other_projects};
use super::{Draft, Drafter};
use crate::compose::results;
use crate::store::{PromptRow, SHARE, TaskRow, Tx};

impl Drafter<'_> {
    /// A branch called `coppice` leaves no room for `coppice/…`.
    pub fn branch_prefix(&self) -> &'static str {
        let is_blocked = self.start.branches.iter().any(|branch| branch.eq_ignore_ascii_case("coppice"));
        if is_blocked { "coppice-" } else { "coppice/" }
    }

    /// Names, orders and stores the drafts.
    pub async fn store(&self, tx: &mut Tx, drafts: &mut [Draft]) -> Result<()> {
        self.keep_environment()?;
        let prefix = self.branch_prefix();
        let folder = self.cx.home.data().join("worktrees").join(&self.project.id.0);
        let mut taken: HashSet<_> = tx.names(&self.project.id).await?.into_iter().collect();
        let branches = names::Branches::of(&self.start.branches);
        let last = tx.positions().await?.1;
        for (row, position) in drafts.iter_mut().map(|draft| &mut draft.row).zip(last + 1..) {
            let is_taken = |name: &str| {
                taken.contains(name)
                    || branches.clash_with(&format!("{prefix}{name}"))
                    || folder.join(name).exists()
            };
            let slug = names::slug(&row.title);
            // Counting up from 2 for each of thousands of equal titles would take quadratic time.
            let crowded = taken.contains(&format!("{slug}-99")).then(|| format!("{slug}-{}", row.id));
            row.name = names::unique(&crowded.unwrap_or(slug), is_taken);
            row.workspace.path = folder.join(&row.name).display().to_string();
            if row.workspace.branch.is_empty() {
                row.workspace.branch = format!("{prefix}{}", row.name);
            }
            row.position = position;
            taken.insert(row.name.clone());
        }
        let is_linked = drafts
            .iter()
            .any(|draft| !draft.after.is_empty() || !draft.inputs.is_empty() || draft.from.is_some());
        if is_linked {
            let existing = tx.tasks(&self.project.id).await?;
            let mut known = known_tasks(self.cx, &existing);
            for draft in drafts.iter_mut() {
                draft.after = with_other_projects(
                    self.cx,
                    tx,
                    &self.project.id,
                    std::mem::take(&mut draft.after),
                    &mut known,
                )
                .await?;
            }
            self.link(&existing, &known, drafts)?;
        }
        self.take_over_dependants(tx, drafts).await?;
        for draft in drafts {
            tx.insert(&mut draft.row, self.cx.actor).await?;
            if draft.is_finished {
                tx.advance(&mut draft.row, Event::Adopted).await?;
            }
            PromptRow { task: draft.row.id.clone(), text: draft.prompt.clone() }.put(tx).await?;
            if let Some(plan) = &draft.plan {
                plan.put(tx).await?;
            }
        }
        Ok(())
    }

    /// What waited for a plan's discarded task now waits for its new one.
    async fn take_over_dependants(&self, tx: &mut Tx, drafts: &[Draft]) -> Result<()> {
        let fresh: HashMap<_, _> =
            drafts.iter().filter_map(|draft| Some((draft.row.plan.as_deref()?, &draft.row))).collect();
        if fresh.is_empty() {
            return Ok(());
        }
        let earlier = tx.tasks_of_plans(&self.project.id, Json(fresh.keys().copied().collect())).await?;
        let heirs: HashMap<_, _> = earlier
            .iter()
            .filter(|task| task.phase().is_discarded())
            .filter_map(|task| Some((&task.id, *fresh.get(task.plan.as_deref()?)?)))
            .collect();
        pass_on_dependants(tx, &heirs).await
    }

    fn link(&self, existing: &[TaskRow], known: &[order::Node], drafts: &mut [Draft]) -> Result<()> {
        let is_share = |name: &String| {
            name.starts_with(SHARE) && results::shared_file(self.cx, &self.project.id, name).is_ok()
        };
        for draft in drafts.iter_mut() {
            draft.row.composition.inputs = draft.inputs.extract_if(.., |name| is_share(name)).collect();
        }
        let caller = self.cx.caller.as_ref();
        let is_own = |task: &TaskRow| caller.is_none_or(|caller| task.owners.contains(&caller.id));
        let open = || existing.iter().filter(|task| !task.phase().is_discarded());

        let readable: Vec<_> = open().filter(|task| is_own(task)).map(node).collect();
        let resolve = |names: &dyn Fn(&Draft) -> Vec<String>, known: &[order::Node]| {
            order::resolve(
                &drafts.iter().map(|draft| (node(&draft.row), names(draft))).collect::<Vec<_>>(),
                known,
            )
        };
        let after = resolve(&|draft| draft.after.clone(), known)?;
        let from = resolve(&|draft| draft.from.iter().cloned().collect(), &readable)?;
        let inputs = resolve(&|draft| draft.from.iter().chain(&draft.inputs).cloned().collect(), &readable)?;
        // Each kind may be free of cycles while all together are not.
        resolve(
            &|draft| draft.after.iter().chain(&draft.inputs).chain(&draft.from).cloned().collect(),
            known,
        )?;
        for (((draft, after), from), inputs) in drafts.iter_mut().zip(after).zip(from).zip(inputs) {
            draft.row.after = Json(after);
            draft.row.composition.from = from.into_iter().next();
            // One that is named twice keeps its later place, which is its place in the batch.
            let mut seen = HashSet::new();
            let inputs: Vec<_> = inputs.into_iter().rev().filter(|id| seen.insert(id.clone())).collect();
            draft.row.composition.inputs.extend(inputs.into_iter().rev().map(|id| id.0));
        }
        hand_on(drafts)?;
        check_links(existing, drafts)
    }
}

/// Work that another task of the batch continues is reviewed with that task, not by itself.
fn hand_on(drafts: &mut [Draft]) -> Result<()> {
    let mut heirs: HashMap<TaskId, u32> = HashMap::new();
    let writers =
        drafts.iter().map(|draft| &draft.row.composition).filter(|composition| !composition.is_read_only());
    writers
        .filter_map(|composition| composition.from.clone())
        .for_each(|from| *heirs.entry(from).or_default() += 1);
    let mut links = HashSet::new();
    for Draft { row, .. } in drafts.iter_mut().filter(|draft| !draft.row.composition.is_read_only()) {
        match heirs.get(&row.id) {
            Some(_) if row.composition.purpose == Purpose::Entrant => {
                return Err(Error::invalid(
                    "One entrant cannot continue another",
                    "Start them from a task of an earlier batch.",
                ));
            }
            Some(1) => {
                row.composition.purpose = Purpose::Link;
                links.insert(row.id.clone());
            }
            Some(_) => row.composition.purpose = Purpose::Piece,
            None => {}
        }
    }
    for Draft { row, .. } in drafts {
        row.composition.takes_over = !row.composition.is_read_only()
            && row.composition.from.as_ref().is_some_and(|from| links.contains(from));
    }
    Ok(())
}

fn check_links(existing: &[TaskRow], drafts: &[Draft]) -> Result<()> {
    let all: HashMap<_, _> =
        existing.iter().chain(drafts.iter().map(|draft| &draft.row)).map(|task| (&task.id, task)).collect();
    for Draft { row, .. } in drafts {
        let is_confined = |task: &TaskRow| task.composition.confinement().is_some();
        if let Some(from) = row
            .composition
            .from
            .as_ref()
            .and_then(|id| all.get(id))
            .filter(|from| is_confined(from) && !is_confined(row))
        {
            let message =
                format!("“{}” would run on the host what “{}” wrote in a sandbox", row.title, from.title);
            return Err(Error::invalid(
                message,
                "Give it a sandbox too, or use `after` to start once that has been reviewed.",
            ));
        }
        let never_lands = |other: &&&TaskRow| {
            matches!(other.composition.purpose, Purpose::Piece | Purpose::Link | Purpose::Step)
        };
        if let Some(other) = row.after.iter().filter_map(|id| all.get(id)).find(never_lands) {
            let message = format!(
                "“{}” comes after “{}”, which is gathered or handed on, and does not land by itself",
                row.title, other.title
            );
            return Err(Error::invalid(
                message,
                "Use `from` to start from its work, or do not gather these.",
            ));
        }
    }
    Ok(())
}
