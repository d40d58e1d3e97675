//! The human's own shell in a task's worktree. It lasts, under a holder, until the task is closed.

use coppice_core::Result;
use coppice_terminal::Holder;
use coppice_terminal::protocol::Spec;
use tokio::sync::Mutex;

use crate::context::wrong_state;
use crate::engine::Engine;
use crate::job::Job;
use crate::store::{Checkout, TaskRow};
use crate::{holder, sandbox};

fn of(engine: &Engine, task: &TaskRow) -> Holder {
    Holder::at(engine.home.holder_socket(&task.id, sandbox::SHELL))
}

/// Starts it, unless it is running.
pub async fn open(engine: &Engine, task: &TaskRow) -> Result<Holder> {
    static STARTING: Mutex<()> = Mutex::const_new(());
    if task.checkout != Checkout::Ready || task.state == coppice_core::State::Closed {
        return Err(wrong_state(
            task,
            "open a shell in",
            "It has no worktree. Wait for it to start, or restore it.",
        ));
    }
    let _starting = STARTING.lock().await;
    if of(engine, task).screen().await.is_err() {
        let folder = engine.home.task(&task.id).join("shell");
        let _ = std::fs::remove_dir_all(&folder);
        let mut env = Job::begin(engine, task).await?.variables(&task.tree().path).await?;
        // It is the human who types here.
        env.remove(coppice_api::env::TASK);
        // A sandbox's files are not safe to run on the host, as a prompt that calls git would.
        let argv = match task.part.confinement() {
            Some(_) => ["/bin/sh", "-c", "command -v bash >/dev/null && exec bash; exec sh"]
                .map(str::to_owned)
                .into(),
            None => vec![env.get("SHELL").cloned().unwrap_or_else(|| "/bin/sh".into())],
        };
        let (socket, revive) =
            (engine.home.holder_socket(&task.id, sandbox::SHELL), holder::revive_command(engine));
        let spec = Spec {
            argv,
            cwd: task.working_folder(),
            env: env.into_iter().collect(),
            replaces_env: true,
            folder,
            socket,
            revive,
            ..Spec::default()
        };
        holder::start(
            engine,
            &sandbox::confine(engine, task, sandbox::SHELL, &task.tree().path, spec, None).await?,
        )
        .await?;
    }
    Ok(of(engine, task))
}

pub async fn close(engine: &Engine, task: &TaskRow) {
    holder::end(of(engine, task)).await;
    let _ = sandbox::release(engine, task, sandbox::SHELL).await;
}
