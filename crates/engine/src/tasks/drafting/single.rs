//! Makes one task.

use coppice_api::Task;
use coppice_api::calls::NewTask;
use coppice_core::{Error, Result, Role, limits};

use super::Drafter;
use crate::tasks::caller::Context;
use crate::tasks::view;

pub async fn create_one(cx: &Context, request: NewTask) -> Result<Task> {
    limits::check_max_parallel(request.max_parallel)?;
    if request.max_parallel.is_some() && request.spec.role != Some(Role::Coordinator) {
        return Err(Error::invalid(
            "Only a coordinator has a max parallel limit",
            "Make it a coordinator, or leave the limit out.",
        ));
    }
    limits::check_prompt("The prompt", request.spec.prompt.len())?;
    let has_command =
        request.check.is_some() || request.spec.gate.as_ref().is_some_and(|gate| gate.check.is_some());
    let mut drafter = Drafter::new(cx, request.target, request.check).await?;
    drafter.work_where_asked(has_command, &[]).await?;
    let mut draft = [match request.branch {
        Some(branch) => drafter.adopt(request.spec, branch).await?,
        None => drafter.draft(request.spec).await?,
    }];
    draft[0].row.max_parallel = request.max_parallel;
    draft[0].row.ceiling = request.max_parallel;
    let mut tx = cx.store.write().await?;
    drafter.project.put(&mut tx).await?;
    drafter.store(&mut tx, &mut draft).await?;
    drafter.pin_forks(&draft).await?;
    tx.commit().await?;
    view::one(cx, &draft[0].row.id).await
}
