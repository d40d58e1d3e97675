//! Ways for the human to see a task's work for themselves: its report's pictures, its server, and their editor.

use std::process::Stdio;
use std::time::Duration;

use coppice_api::Server;
use coppice_api::calls::{GetAttachment, OpenEditor, StartServer, StopServer};
use coppice_core::{Checkout, Error, ErrorCode, Result, State};
use tokio::process::Command;

use crate::tasks::attachments;
use crate::tasks::caller::{Context, wrong_state};
use crate::workspace::serving;

const EDITORS: [&str; 7] = ["code", "cursor", "zed", "codium", "windsurf", "subl", "idea"];
/// An editor's command that has not failed by then has opened its window.
const EDITOR_STARTS: Duration = Duration::from_secs(2);

pub async fn attachment(cx: &Context, request: GetAttachment) -> Result<String> {
    attachments::read(cx, &cx.find(&request.task).await?, &request.name)
}

pub async fn start_server(cx: &Context, request: StartServer) -> Result<Server> {
    let task = cx.find(&request.task).await?;
    if task.workspace.checkout != Checkout::Ready || task.is_interview() {
        return Err(wrong_state(&task, "try", "It has no work to run. Wait for it to build, or restore it."));
    } else if matches!(task.state(), State::Landed | State::Closed) {
        return Err(wrong_state(&task, "try", "Only open work can be tried."));
    }
    let lease = cx.renew_environment(&task).await?;
    serving::start(cx.engine.clone(), task, lease).await
}

pub async fn stop_server(cx: &Context, request: StopServer) -> Result<()> {
    let id = cx.find(&request.task).await?.id;
    cx.servers.stop(|task| *task == id).await;
    Ok(())
}

pub async fn open_editor(cx: &Context, request: OpenEditor) -> Result<()> {
    let task = cx.find(&request.task).await?;
    if task.workspace.checkout != Checkout::Ready {
        return Err(wrong_state(&task, "open", "It has no worktree. Wait for it to start, or restore it."));
    }
    let project = cx.store.read().await?.project(&task.project).await?;
    let environment = cx.environment(Some(&project)).await?;
    let failed = |message: String| {
        Error::new(
            ErrorCode::NotFound,
            message,
            "Set your editor's command in Settings, or with `coppice config editor`.",
        )
    };
    let find = |name: &str| which::which_in(name, environment.get("PATH"), "/").ok();
    let configured = cx.fresh_config()?.editor;
    let program = match configured.first() {
        Some(name) => find(name).ok_or_else(|| failed(format!("The editor `{name}` was not found")))?,
        None => EDITORS.into_iter().find_map(find).ok_or_else(|| failed("No editor was found".into()))?,
    };
    let mut command = Command::new(&program);
    command.args(configured.iter().skip(1)).arg(&task.workspace.path);
    command.env_clear().envs(&environment.variables).current_dir("/").process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut editor =
        command.spawn().map_err(|cause| failed(format!("Could not start {}: {cause}", program.display())))?;
    match tokio::time::timeout(EDITOR_STARTS, editor.wait()).await {
        Ok(Ok(status)) if !status.success() => {
            Err(failed(format!("{} failed ({status})", program.display())))
        }
        _ => Ok(()),
    }
}
