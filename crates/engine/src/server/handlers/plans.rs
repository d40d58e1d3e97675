//! Shows what an import of plans would do.

use coppice_api::calls::PreviewPlans;
use coppice_api::{PlanEntry, PlanPreview, ProjectSettings};
use coppice_core::Result;

use crate::project::{self, Layers};
use crate::tasks::caller::Context;
use crate::tasks::drafting::Start;
use crate::tasks::drafting::import::{Entry, Import};

pub async fn preview_plans(cx: &Context, request: PreviewPlans) -> Result<PlanPreview> {
    let project = cx.project().await?;
    let import = Import::read(cx, &project, request.plans, request.split).await?;
    let template = match request.template {
        Some(template) => template,
        None => {
            let tip = Start::find(cx, &project, None).await?.tip;
            let layers = Layers::read(cx, &cx.fresh_config()?, &project, &tip).await?;
            let instruction = layers
                .own
                .instruction
                .or(layers.repository.instruction)
                .filter(|text| !text.trim().is_empty());
            project::instruction(cx, &project, &ProjectSettings { instruction, ..Default::default() }, &tip)
                .await?
        }
    };
    let describe = |entry: &Entry| PlanEntry {
        path: entry.path.clone(),
        title: entry.plan.title.clone(),
        after: entry.decision.after.clone(),
        warnings: if entry.skip().is_none() { entry.decision.warnings.clone() } else { Vec::new() },
        skip: entry.skip(),
        state: entry.earlier.as_ref().map(|task| task.state()),
    };
    let first = import.chosen().next().or(import.plans.first());
    Ok(PlanPreview {
        plans: import.plans.iter().map(describe).collect(),
        example: first.map(|entry| entry.prompt(&template)).unwrap_or_default(),
        template,
        rejected: import.others,
    })
}
