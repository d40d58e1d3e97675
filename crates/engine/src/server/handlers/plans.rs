//! Shows what an import of plans would do.

use coppice_api::calls::PreviewPlans;
use coppice_api::{PlanEntry, PlanPreview};
use coppice_core::{Result, template};

use crate::tasks::caller::Context;
use crate::tasks::drafting::import::{Entry, Import};

pub async fn preview_plans(cx: &Context, request: PreviewPlans) -> Result<PlanPreview> {
    let import = Import::read(cx, &cx.project().await?, request.plans).await?;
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
        example: first.map(|entry| entry.prompt(request.template.as_deref())).unwrap_or_default(),
        template: request.template.unwrap_or_else(|| template::DEFAULT.into()),
        rejected: import.others,
    })
}
