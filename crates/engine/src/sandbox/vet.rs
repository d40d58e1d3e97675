//! Refuses a sandbox that could not be made as it is written. Nothing ever falls back to the host.

use std::path::{Path, PathBuf};

use coppice_core::sandbox::Sandbox;
use coppice_core::{Result, SandboxEngine};
use coppice_platform::System;

use super::{bubblewrap, container, failure, home, network};
use crate::agents::Agent;
use crate::engine::Engine;
use crate::store::ProjectRow;
use crate::support::files;

fn find(engine: SandboxEngine, search_path: Option<&str>) -> Option<PathBuf> {
    let name = if engine == SandboxEngine::Bubblewrap { "bwrap".into() } else { engine.to_string() };
    which::which_in(&name, search_path, "/").or_else(|_| which::which(&name)).ok()
}

pub(super) fn engine_program(sandbox: &Sandbox, search_path: Option<&str>) -> Result<PathBuf> {
    let engine = sandbox.engine.unwrap_or_default();
    find(engine, search_path).ok_or_else(|| {
        failure(
            format!("The sandbox needs {engine}, which is not installed"),
            "Install it, or choose another `engine`.",
        )
    })
}

/// Fills in the engine and the image.
pub fn choose_engine(sandbox: &mut Sandbox, search_path: Option<&str>) -> Result<()> {
    use SandboxEngine::*;
    if sandbox.is_pod() {
        return check_pod_settings(sandbox);
    } else if let Some(setting) = sandbox.needs_cluster() {
        let hint = r#"Set `engine = "kubernetes"`, or take that setting out."#;
        return Err(failure(format!("The sandbox's `{setting}` is for Kubernetes"), hint));
    }
    let container =
        || [Podman, Docker].into_iter().find(|engine| find(*engine, search_path).is_some()).unwrap_or(Podman);
    let is_light = sandbox.needs_container().is_none() && System::CURRENT == System::Linux;
    match (
        *sandbox.engine.get_or_insert_with(|| if is_light { Bubblewrap } else { container() }),
        sandbox.needs_container(),
    ) {
        (Bubblewrap, Some(setting)) => Err(failure(
            format!("bubblewrap cannot enforce the sandbox's `{setting}`"),
            "Set `engine` to podman or docker, or take that setting out.",
        )),
        (Bubblewrap, None) => Ok(()),
        _ => {
            sandbox.image.get_or_insert_with(|| container::IMAGE.into());
            Ok(())
        }
    }
}

fn check_pod_settings(sandbox: &Sandbox) -> Result<()> {
    if let Some((setting, hint)) = sandbox.unfit_for_pod() {
        return Err(failure(format!("Kubernetes cannot enforce the sandbox's `{setting}`"), hint));
    }
    let hint =
        "Build the Containerfile, push it where your cluster can pull it, and set `image` to its name.";
    sandbox.image.as_ref().map(drop).ok_or_else(|| failure("A Kubernetes sandbox needs an `image`", hint))
}

/// With no `project`, it checks what does not depend on one.
pub async fn check_ready(
    engine: &Engine,
    project: Option<&ProjectRow>,
    sandbox: &Sandbox,
    search_path: Option<&str>,
) -> Result<()> {
    check_mounts(engine, project, sandbox)?;
    if let Some(repo) = project.map(ProjectRow::repo) {
        engine.git(move || repo.check_guardable()).await?;
    }
    // What a cluster needs is checked in `pod`, with the user's variables.
    if sandbox.is_pod() {
        return Ok(());
    }
    let program = engine_program(sandbox, search_path)?;
    if sandbox.engine != Some(SandboxEngine::Bubblewrap) {
        return container::check(&program, sandbox).await;
    }
    if network::is_own(sandbox) {
        network::program(search_path)?;
    }
    if sandbox.gpu == Some(true) && bubblewrap::gpus().is_empty() {
        return Err(failure(
            "The sandbox asks for a `gpu`, and this machine has none",
            "Take that setting out.",
        ));
    }
    let trial = container::ask(
        &program,
        &["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "/bin/sh", "-c", ":"],
    )
    .await;
    let hint = "Allow unprivileged user namespaces, or use podman or docker.";
    trial.map(drop).map_err(|why| failure(format!("bubblewrap is not working: {why}"), hint))
}

pub(super) fn own_folders(engine: &Engine) -> [PathBuf; 3] {
    [engine.home.data().into(), engine.home.engine_socket().with_file_name(""), engine.home.config_file()]
}

/// Even a read-only mount of the engine's socket would let the agent act as the human.
fn check_mounts(engine: &Engine, project: Option<&ProjectRow>, sandbox: &Sandbox) -> Result<()> {
    let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
    let secret = own_folders(engine).map(real);
    for mount in sandbox.mounts.iter().flatten() {
        let refuse = |why: &str| {
            failure(
                format!("The sandbox cannot mount {}: {why}", mount.host_path),
                "Mount a narrower folder.",
            )
        };
        let host = files::expand(&mount.host_path).canonicalize();
        let host = host.map_err(|cause| {
            failure(format!("The sandbox cannot mount {}: {cause}", mount.host_path), "Check the path.")
        })?;
        let overlaps = |other: &PathBuf| other.starts_with(&host) || host.starts_with(other);
        let reaches = |project: &ProjectRow| {
            overlaps(&PathBuf::from(&project.common)) || Path::new(&project.path).starts_with(&host)
        };
        if secret.iter().any(overlaps) {
            return Err(refuse("it reaches Coppice's own data, with which an agent could approve its work"));
        } else if mount.is_writable() && project.is_some_and(reaches) {
            return Err(refuse("an agent could write to the repository, and move its branches"));
        } else if files::expand(mount.inside()).starts_with(super::INSIDE) {
            return Err(refuse("/coppice is Coppice's own, inside"));
        }
    }
    Ok(())
}

pub fn check_agent(sandbox: &Sandbox, agent: &Agent) -> Result<()> {
    let takes = agent.driver().map(|cli| cli.about().takes).unwrap_or_default();
    // A custom agent on the host has none of those tools, and is promised no confinement.
    let limits = [
        ("tools", sandbox.tools.is_some() && (agent.driver().is_some() || sandbox.engine.is_some())),
        ("max_budget", sandbox.max_budget.is_some()),
    ];
    if let Some((setting, _)) =
        limits.into_iter().find(|(setting, is_set)| *is_set && !takes.contains(setting))
    {
        return Err(failure(
            format!("The agent {} cannot be held to the sandbox's `{setting}`", agent.name),
            "Use claude, or take that setting out.",
        ));
    }
    if agent.cli.is_some() && !sandbox.has_network() {
        let message =
            format!("The agent {} could not reach its model with the sandbox's `network` off", agent.name);
        return Err(failure(
            message,
            "Turn it on. A container's `network_mode` can name a network that reaches only the model.",
        ));
    }
    if let Some(cli) = agent.cli.filter(|_| sandbox.engine.is_some()) {
        home::settings(cli, &agent.profile(Path::new("/")), sandbox, "")?;
    }
    Ok(())
}
