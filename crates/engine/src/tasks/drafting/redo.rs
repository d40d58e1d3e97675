//! Makes a new task for work that was reverted, or closed unfinished.

use std::collections::HashMap;

use coppice_api::calls::{Redo, TaskSpec};
use coppice_api::wire::Origin;
use coppice_core::task::Event;
use coppice_core::{Error, ErrorCode, Result, Sender, TaskId, limits};
use sqlx::types::Json;

use super::Drafter;
use super::links::pass_on_dependants;
use crate::project::refresh;
use crate::store::{PlanRow, TaskRow};
use crate::tasks::caller::{Context, wrong_state};

pub async fn redo(cx: &Context, request: Redo) -> Result<TaskId> {
    let can_be_redone = |task: &TaskRow| task.phase().is_discarded() || task.phase().is_declined();
    let old = cx.find_preferring(&request.task, can_be_redone).await?;
    if !can_be_redone(&old) {
        return Err(wrong_state(
            &old,
            "redo",
            "Only a task that was reverted, or closed unfinished, can be redone. So can one whose pull request was closed.",
        ));
    }
    let feedback = request.feedback.filter(|feedback| !feedback.trim().is_empty());
    limits::check_prompt("The feedback", feedback.as_ref().map_or(0, String::len))?;
    let mut db = cx.store.read().await?;
    let project = db.project(&old.project).await?;
    let prompt = db.prompt(&old.id).await?;
    let plan = db.plan(&old.id).await?;
    let answers = db.answers_to(&old.id).await?;
    let batch = db.batch(&old.batch.clone().unwrap_or_default()).await?;
    drop(db);

    let origin = Origin {
        repo: Some(project.repo_at(old.place.checkout.as_deref()).root.display().to_string()),
        ..cx.origin.clone()
    };
    let cx = &Context { engine: cx.engine.clone(), origin, caller: None, actor: cx.actor };
    let own_check = (!old.place.has_projects_check).then(|| old.settings.check.clone().unwrap_or_default());
    let mut drafter = Drafter::new(cx, Some(old.workspace.target.clone()), own_check).await?;
    let notice = old.composition.gate.as_ref().map(|gate| gate.notice()).unwrap_or_default();
    let spec = TaskSpec {
        prompt: prompt.strip_suffix(&notice).unwrap_or(&prompt).into(),
        title: Some(old.title.clone()),
        agent: Some(old.agent.clone()),
        model: old.model.clone(),
        mode: Some(old.composition.interview.as_ref().map_or(old.mode, |interview| interview.build_mode)),
        role: Some(old.role),
        writes: old.composition.writes.clone(),
        needs_human: old.composition.needs_human,
        resources: old.composition.resources.clone(),
        attempts: old.composition.attempts,
        timeout_s: old.timeout_s,
        sandbox: old.composition.sandbox_name.clone(),
        ..TaskSpec::default()
    };
    let mut draft = drafter.draft(spec).await?;
    draft.prompt = prompt;
    draft.plan = plan.map(|plan| PlanRow { task: draft.row.id.clone(), offered: None, ..plan });
    let row = &mut draft.row;
    row.composition.gate = old.composition.gate.clone();
    // It is never less confined than it was.
    row.composition.sandbox = row.composition.sandbox.take().or(old.composition.sandbox.clone());
    row.plan = old.plan.clone();
    row.plan_hash = draft.plan.as_ref().map(|plan| refresh::hash(&plan.text)).or(old.plan_hash.clone());
    row.place = old.place.clone();
    row.after = old.after.clone();
    row.batch = batch.filter(|batch| batch.rules.is_plain()).map(|batch| batch.id);
    if old.is_interview() {
        drafter.add_interview(&mut draft)?;
    }

    let mut tx = cx.store.write().await?;
    let mut declined = tx.task(&old.id).await?;
    if declined.phase().is_declined() {
        tx.apply(&mut declined, Event::Close, cx.actor).await?;
    }
    let namesakes = tx.tasks_of_plans(&project.id, Json(old.plan.as_deref().into_iter().collect())).await?;
    if let Some(other) = namesakes.iter().find(|task| !task.phase().is_discarded()) {
        let message =
            format!("The plan of {} has a task already, {} ({})", old.name, other.name, other.state());
        return Err(Error::new(ErrorCode::WrongState, message, "Send that one your feedback."));
    }
    let mut drafts = [draft];
    drafter.store(&mut tx, &mut drafts).await?;
    let new = &drafts[0].row;
    pass_on_dependants(&mut tx, &HashMap::from([(&old.id, new)])).await?;
    tx.post(new, Sender::Human, &history(&old, feedback, &answers)).await?;
    tx.commit().await?;
    cx.plans_added.notify_one();
    Ok(new.id.clone())
}

fn history(old: &TaskRow, feedback: Option<String>, answers: &str) -> String {
    let mut words = match old.phase().landed() {
        Some(commit) => {
            format!("This was done once before, as the commit {commit:.10}, and I reverted it. Do it again.")
        }
        None => "This was begun once before, and I threw that try away. Do it again.".into(),
    };
    words.extend(feedback.map(|feedback| format!(" This time:\n\n{feedback}")));
    if !answers.is_empty() {
        words += &format!("\n\nI answered these questions then:\n{answers}");
    }
    words
}
