//! An agent's pod: getting one, waiting in the queue for one, and what it means to lose one.

use coppice_core::task::{Cause, Event};
use coppice_core::{InboxKind, Occasion, Result, Sender, State, TaskId};
use coppice_pod::{Loss, Reserved, Trouble};

use crate::engine::Engine;
use crate::jobs::{Job, command};
use crate::sandbox::pod::{self, AGENT, Pod};
use crate::store::{TaskRow, Tx};
use crate::workspace;

const MOST_LOSSES: u32 = 3;

/// Gives the pod the task's worktree, and sets the project up there.
pub(super) async fn prepare<'a>(engine: &'a Engine, task: &TaskRow, reserved: Reserved) -> Result<Pod<'a>> {
    let worktree = task.tree().path;
    let pod = Pod::fill(engine, task, &task.run.number.to_string(), &worktree, reserved).await?;
    let job = Job::begin(engine, task).await?;
    let Some(failure) = command::set_up_pod(&job, &pod, &worktree).await? else { return Ok(pod) };
    let failure = command::keep(&job, Occasion::Worktree, failure).await?;
    // Work that is half done may be what breaks it, and only the agent can finish that.
    if !super::exit::has_unsubmitted_work(engine, task).await? && task.submission.is_none() {
        return Err(workspace::setup_failure(&failure));
    }
    let text = format!(
        "You are in a new pod, where the setup command `{}` has failed. Fix the cause and run it again if you need it. It said:\n\n{}",
        failure.result.command,
        failure.log_tail()
    );
    let mut tx = engine.store.write().await?;
    tx.post(task, Sender::Coppice, &text).await?;
    tx.commit().await.map(|()| pod)
}

/// What a task that cannot have a pod yet shows as its reason.
pub(super) fn reason(trouble: Trouble) -> String {
    coppice_pod::Notice { trouble, has_begun: false, serial: 0 }.text()
}

/// Keeps asking for the pod of a queued task, and lets the task start once it has one.
pub async fn wait(engine: &Engine, id: &TaskId) -> Result<()> {
    let task = engine.store.task(id).await?;
    let has_left = |task: &TaskRow| task.state() != State::Queued;
    let obtain = async {
        // The try that queued it has only just failed.
        let mut trouble = engine.pods.notice(&id.0).map(|notice| notice.trouble);
        loop {
            if let Some(trouble) = &trouble {
                engine.pods.rest(trouble).await;
            }
            trouble = pod::reserve(engine, &engine.store.task(id).await?, AGENT).await.err();
            let wait = trouble.clone().map(reason);
            if engine.store.task(id).await?.composition.pod_wait != wait {
                engine.store.update(id, |task| task.composition.pod_wait = wait).await?;
            }
            if trouble.is_none() {
                return Result::<()>::Ok(());
            }
        }
    };
    let has_pod = tokio::select! {
        biased;
        left = engine.store.until(id, has_left) => left.map(|_| false)?,
        obtained = obtain => obtained.map(|()| true)?,
    };
    let now = engine
        .store
        .until(id, |task| has_left(task) || (has_pod && task.composition.pod_wait.is_some()))
        .await?;
    // Once it has started, its run sees to the pod.
    if now.run.number == task.run.number && has_left(&now) {
        engine.pods.release(&pod::key(&task, AGENT)).await;
        engine.store.update(id, |task| task.composition.pod_wait = None).await?;
    }
    Ok(())
}

/// For a running task whose pod is known to have gone.
pub(super) async fn resume(tx: &mut Tx, task: &mut TaskRow, Loss { how, age_s }: Loss) -> Result<()> {
    let cause = Cause::PodLost { how, age_s };
    if task.interruptions >= MOST_LOSSES {
        let text =
            format!("{cause} It has lost {} pods in a row, so it was not started again.", MOST_LOSSES + 1);
        return tx.advance(task, Event::Fail(Cause::told(text))).await.map(drop);
    }
    task.interruptions += 1;
    let told = "Your pod was lost, and this is a new one. Your last changes may be missing, so look at the files. Then carry on.";
    tx.advance(task, Event::Requeue(cause.clone())).await?;
    if task.asking.is_none() {
        tx.post(task, Sender::Coppice, told).await?;
    }
    tx.raise(task, InboxKind::Notice, &cause.to_string()).await.map(drop)
}
