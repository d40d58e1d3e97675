//! The human's own shell in a task's worktree. It lasts, under a holder, until the task is closed.

use coppice_core::{Error, ErrorCode, Result};
use coppice_terminal::protocol::Spec;
use coppice_terminal::{Holder, Record};
use tokio::sync::Mutex;

use crate::engine::Engine;
use crate::jobs::Job;
use crate::jobs::holder;
use crate::sandbox;
use crate::sandbox::pod::{self, Pod};
use crate::store::{Checkout, TaskRow};
use crate::support::{OrWarn, files};

fn of(engine: &Engine, task: &TaskRow) -> Holder {
    Holder::at(engine.home.holder_socket(&task.id, sandbox::SHELL))
}

/// Starts it, unless it is running.
pub async fn open(engine: &Engine, task: &TaskRow) -> Result<Holder> {
    static STARTING: Mutex<()> = Mutex::const_new(());
    if task.workspace.checkout != Checkout::Ready || task.state() == coppice_core::State::Closed {
        let message = format!("Cannot open a shell in {}: its state is {}", task.name, task.state());
        return Err(Error::new(
            ErrorCode::WrongState,
            message,
            "It has no worktree. Wait for it to start, or restore it.",
        ));
    }
    let _starting = STARTING.lock().await;
    let folder = engine.home.task(&task.id).join("shell");
    // A shell in a pod may only be out of reach.
    if of(engine, task).screen().await.is_err()
        && !(task.composition.runs_in_pods() && Record::at(folder.clone()).is_held())
    {
        files::discard(&folder);
        let mut env = Job::begin(engine, task).await?.variables(&task.tree().path).await?;
        // It is the human who types here.
        env.remove(coppice_api::env::TASK);
        // A sandbox's files are not safe to run on the host, as a prompt that calls git would.
        let argv = match task.composition.confinement() {
            Some(_) => ["/bin/sh", "-c", "command -v bash >/dev/null && exec bash; exec sh"]
                .map(str::to_owned)
                .into(),
            None => vec![env.get("SHELL").cloned().unwrap_or_else(|| "/bin/sh".into())],
        };
        let socket = engine.home.holder_socket(&task.id, sandbox::SHELL);
        let revive = holder::revive_command(engine);
        let spec = Spec {
            argv,
            cwd: task.working_folder(),
            shares_cwd: true,
            env: env.into_iter().collect(),
            replaces_env: true,
            folder,
            socket,
            revive,
            ..Spec::default()
        };
        if task.composition.runs_in_pods() {
            let opened = Box::pin(open_in_pod(engine, task, spec)).await;
            if opened.is_err() {
                sandbox::release(engine, task, sandbox::SHELL).await?;
            }
            opened?;
        } else {
            let spec = sandbox::confine(engine, task, sandbox::SHELL, &task.tree().path, spec, None).await?;
            holder::start(engine, &spec).await?;
        }
    }
    Ok(of(engine, task))
}

/// The human is waiting, so it is an error if no pod can be had now. A shell opens even if setup fails.
async fn open_in_pod(engine: &Engine, task: &TaskRow, spec: Spec) -> Result<()> {
    let worktree = task.tree().path;
    sandbox::release(engine, task, sandbox::SHELL).await?;
    let reserved = pod::reserve(engine, task, sandbox::SHELL).await.map_err(|trouble| trouble.error())?;
    engine.pods.checkpoint(&task.id.0).await;
    let pod = Pod::fill(engine, task, sandbox::SHELL, &worktree, reserved).await?;
    let mut spec = spec;
    if let Some((setup, _)) = super::pod::set_up(&Job::begin(engine, task).await?, &pod, &worktree).await? {
        let warn = r#"printf 'The setup command failed here: %s\n' "$1"; shift; exec "$@""#;
        spec.argv.splice(..0, ["/bin/sh", "-c", warn, "sh", &setup].map(str::to_owned));
    }
    pod.begin(task, spec, None).await
}

pub async fn close(engine: &Engine, task: &TaskRow) {
    holder::end(of(engine, task)).await;
    sandbox::release(engine, task, sandbox::SHELL).await.or_warn("remove a shell's sandbox");
}
