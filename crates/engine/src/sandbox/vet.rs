//! Refuses a sandbox that could not be made as it is written. Nothing ever falls back to the host.

use std::path::{Path, PathBuf};

use coppice_core::sandbox::Sandbox;
use coppice_core::{Result, SandboxEngine};
use coppice_platform::{System, apparmor};

use super::{bubblewrap, container, failure, home, network, seatbelt};
use crate::agents::Agent;
use crate::engine::Engine;
use crate::store::ProjectRow;
use crate::support::files;

fn find(engine: SandboxEngine, search_path: Option<&str>) -> Option<PathBuf> {
    let apples = Path::new(coppice_platform::seatbelt::PROGRAM);
    let name = match engine {
        SandboxEngine::Bubblewrap => "bwrap".into(),
        SandboxEngine::Seatbelt if apples.exists() => return Some(apples.into()),
        SandboxEngine::Seatbelt => "sandbox-exec".into(),
        _ => engine.to_string(),
    };
    which::which_in(&name, search_path, "/").or_else(|_| which::which(&name)).ok()
}

pub(super) fn engine_program(sandbox: &Sandbox, search_path: Option<&str>) -> Result<PathBuf> {
    let engine = sandbox.engine.unwrap_or_default();
    find(engine, search_path).ok_or_else(|| {
        let hint = match engine {
            SandboxEngine::Seatbelt => "Only macOS has it. Choose another `engine`.",
            _ => "Install it, or choose another `engine`.",
        };
        failure(format!("The sandbox needs {engine}, which is not installed"), hint)
    })
}

/// The engine that a sandbox gets if it names none, unless that is a container's.
fn light_engine(system: System, sandbox: &Sandbox) -> Option<SandboxEngine> {
    match system {
        _ if sandbox.needs_container().is_some() => None,
        System::Linux => Some(SandboxEngine::Bubblewrap),
        // Seatbelt leaves the user's local services in reach, so it is only for those who want their toolchains.
        System::MacOs => sandbox.is_unattended().then_some(SandboxEngine::Seatbelt),
    }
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
    let engine = sandbox.engine.or(light_engine(System::CURRENT, sandbox)).unwrap_or_else(container);
    sandbox.engine = Some(engine);
    match (engine, sandbox.needs_container()) {
        (Bubblewrap | Seatbelt, Some(setting)) => Err(failure(
            format!("{engine} cannot enforce the sandbox's `{setting}`"),
            "Set `engine` to podman or docker, or take that setting out.",
        )),
        (Bubblewrap, None) => Ok(()),
        (Seatbelt, None) => {
            // It has no other, and saying so keeps it from passing for as tight as a sandbox that has.
            if sandbox.has_network() {
                sandbox.network_mode = Some("host".into());
            }
            seatbelt::check_settings(sandbox)
        }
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
    if sandbox.is_container() {
        return container::check(&program, sandbox).await;
    } else if sandbox.is_seatbelt() {
        return seatbelt::check(&program, sandbox).await;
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
    trial.map(drop).map_err(|why| {
        let hint = format!("{} Or use podman or docker.", apparmor::advice(&program, &why));
        failure(format!("bubblewrap is not working: {why}"), hint)
    })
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
    let needs_own_sandbox = agent.cli.is_some_and(|cli| cli.asks_through_own_sandbox());
    if needs_own_sandbox && sandbox.is_seatbelt() && !sandbox.is_unattended() {
        return Err(failure(
            format!(
                "The agent {} needs its own sandbox to know when to ask, and Seatbelt allows none inside ours",
                agent.name
            ),
            "Set `unattended = true`, which turns its prompts off, or set `engine` to podman or docker.",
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn sandbox(settings: &Value) -> Sandbox {
        Sandbox::from_json(settings.clone()).unwrap()
    }

    #[test]
    fn a_mac_uses_seatbelt_unasked_only_for_unattended_work() {
        let engines = |settings: &Value| {
            [System::Linux, System::MacOs].map(|system| light_engine(system, &sandbox(settings)))
        };
        let (bubblewrap, seatbelt) = (Some(SandboxEngine::Bubblewrap), Some(SandboxEngine::Seatbelt));
        assert_eq!(engines(&json!({"unattended": true})), [bubblewrap, seatbelt]);
        assert_eq!(engines(&json!({})), [bubblewrap, None]);
        assert_eq!(engines(&json!({"unattended": true, "memory": "1g"})), [None, None]);
    }

    #[test]
    fn seatbelt_refuses_what_it_cannot_give_and_counts_as_the_hosts_network() {
        let choose = |settings: Value| {
            let mut chosen = sandbox(&settings).over(&sandbox(&json!({"engine": "seatbelt"})));
            choose_engine(&mut chosen, None).map(|()| chosen).map_err(|error| error.message)
        };
        assert!(choose(json!({"cpus": 1})).unwrap_err().contains("`cpus`"));
        let moved = json!({"mounts": [{"host_path": "/a", "container_path": "/b"}]});
        assert!(choose(moved).unwrap_err().contains("`container_path`"));
        let container = sandbox(&json!({"engine": "podman"}));
        assert_eq!(choose(json!({})).unwrap().looser_than(&container), Some("network"));
    }
}
