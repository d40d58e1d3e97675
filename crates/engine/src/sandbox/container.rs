//! A fresh container, through the `podman` or `docker` command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use coppice_core::sandbox::Sandbox;
use coppice_core::{Result, SandboxEngine, text};
use coppice_platform::System;
use coppice_platform::containers::{Engine, Identity};
use rustix::process::{getgid, getuid};
use serde_json::Value;

use super::{Confined, SandboxFolder, failure};

/// What the project's Containerfile is built as.
pub const IMAGE: &str = "coppice-agent";

/// By program, as each last described itself. Asking takes long, and is done anyway before each sandbox starts.
static DESCRIBED: Mutex<BTreeMap<PathBuf, Engine>> = Mutex::new(BTreeMap::new());

pub(super) async fn describe(program: &Path, sandbox: &Sandbox) -> Result<Engine> {
    let known = DESCRIBED.lock().unwrap_or_else(PoisonError::into_inner).get(program).copied();
    match known {
        Some(engine) => Ok(engine),
        None => Ok(read_info(&info(program, sandbox).await?)),
    }
}

async fn info(program: &Path, sandbox: &Sandbox) -> Result<Value> {
    let name = sandbox.engine.unwrap_or_default();
    let info = ask(program, &["info", "--format", "{{json .}}"]).await.map_err(|why| {
        failure(format!("{name} is not working: {why}"), format!("Fix it until `{name} info` succeeds."))
    })?;
    let info = serde_json::from_str(&info).unwrap_or_default();
    DESCRIBED.lock().unwrap_or_else(PoisonError::into_inner).insert(program.into(), read_info(&info));
    Ok(info)
}

/// It goes by the answer and not by the command's name, since `docker` may be Podman.
fn read_info(info: &Value) -> Engine {
    let options = info["SecurityOptions"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let options: Vec<_> = options.flat_map(|option| option.split(',')).collect();
    Engine {
        is_podman: info["host"].is_object(),
        is_rootless: info["host"]["security"]["rootless"] == true || options.contains(&"name=rootless"),
        is_remapped: options.contains(&"name=userns"),
        is_docker_desktop: info["OperatingSystem"]
            .as_str()
            .is_some_and(|name| name.starts_with("Docker Desktop")),
        is_remote: info["host"]["serviceIsRemote"] == true,
    }
}

pub(super) async fn command(program: String, confined: &Confined<'_>) -> Result<Vec<String>> {
    let sandbox = confined.sandbox;
    let engine = describe(Path::new(&program), sandbox).await?;
    let Identity { user, namespace } = engine.identity(System::CURRENT, getuid().as_raw(), getgid().as_raw());
    let is_podman = confined.sandbox.engine == Some(SandboxEngine::Podman);
    // With no detach keys, Ctrl-P reaches the agent.
    let fixed = "run --pull=never --log-driver=none --cap-drop=ALL --security-opt=no-new-privileges \
        --security-opt=label=disable --entrypoint=/bin/sh --tmpfs=/tmp:exec,mode=1777";
    let mut argv: Vec<_> = [program].into_iter().chain(fixed.split_whitespace().map(str::to_owned)).collect();
    let network = if sandbox.has_network() { sandbox.network_mode.clone() } else { Some("none".into()) };
    let options = [
        ("name", Some(confined.name.clone())),
        ("workdir", Some(confined.cwd.display().to_string())),
        ("network", network),
        ("memory", sandbox.memory_bytes().map(|bytes| bytes.to_string())),
        ("memory-swap", sandbox.memory_bytes().map(|bytes| bytes.to_string())),
        ("cpus", sandbox.cpus.map(|cpus| cpus.to_string())),
        ("pids-limit", sandbox.pids.map(|pids| pids.to_string())),
        // What it writes must belong to the user.
        ("userns", namespace.map(str::to_owned)),
        ("user", Some(user)),
        ("http-proxy", is_podman.then(|| "false".into())),
        (
            "detach-keys",
            confined.has_terminal.then(|| if is_podman { "" } else { "ctrl-^,ctrl-^,ctrl-^" }.into()),
        ),
        ("device", (sandbox.gpu == Some(true) && is_podman).then(|| "nvidia.com/gpu=all".into())),
        ("gpus", (sandbox.gpu == Some(true) && !is_podman).then(|| "all".into())),
    ];
    argv.extend(options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?))));
    argv.extend(
        [confined.has_terminal.then(|| "-it".into()), (!confined.is_kept).then(|| "--rm".into())]
            .into_iter()
            .flatten(),
    );
    for mount in &confined.mounts {
        let host = mount.host.display().to_string();
        let inside = mount.inside.display().to_string();
        if host.contains(':') || inside.contains(':') {
            return Err(failure(
                format!("{host} cannot be mounted in a container: a path has a colon"),
                "Move it, or use bubblewrap.",
            ));
        }
        argv.push(format!("--volume={host}:{inside}:{}", if mount.is_writable { "rw" } else { "ro" }));
    }
    argv.extend(sandbox.image.clone());
    Ok(argv)
}

/// What the engine printed, or else its complaint.
pub(super) async fn ask(program: &Path, arguments: &[&str]) -> Result<String, String> {
    let mut command = tokio::process::Command::new(program);
    command.args(arguments).current_dir("/").stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(Duration::from_secs(60), command.output()).await;
    let output =
        output.map_err(|_| "it did not answer in 60 s".to_owned())?.map_err(|cause| cause.to_string())?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(text::one_line(text::tail(&String::from_utf8_lossy(&output.stderr), 400), 400)),
    }
}

pub(super) async fn check(program: &Path, sandbox: &Sandbox) -> Result<()> {
    let name = sandbox.engine.unwrap_or_default();
    let image = sandbox.image.as_deref().unwrap_or(IMAGE);
    let info = info(program, sandbox).await?;
    let host = &info["host"];
    // Either engine would only warn, and run the container without the limit.
    let has = |controller: &str, flag: &str| {
        let is_delegated = host["cgroupVersion"] == "v2" || host["security"]["rootless"] == false;
        let is_listed =
            host["cgroupControllers"].as_array().is_some_and(|all| all.iter().any(|one| one == controller));
        info[flag] == true || (is_delegated && is_listed)
    };
    let limits = [
        ("memory", sandbox.memory.is_none() || has("memory", "MemoryLimit")),
        ("cpus", sandbox.cpus.is_none() || has("cpu", "CpuCfsQuota")),
        ("pids", sandbox.pids.is_none() || has("pids", "PidsLimit")),
    ];
    if let Some((setting, _)) = limits.into_iter().find(|(_, holds)| !holds) {
        let hint = "Delegate that cgroup controller to your user, or take the setting out.";
        return Err(failure(format!("{name} cannot enforce `{setting}` on this machine"), hint));
    }
    let hint = format!("Pull it, or build it as in docs/sandboxes.md: `{name} build -t {image} .`");
    let found = ask(program, &["image", "inspect", "--format", "{{.Id}}", image]).await;
    found.map(drop).map_err(|_| failure(format!("{name} has no image `{image}`"), hint))
}

/// Returns, once it is gone, whether the container ran out of memory.
pub(super) async fn remove(program: &Path, sandbox: &Sandbox, own_folder: &SandboxFolder) -> Result<bool> {
    let inspect = ["container", "inspect", "--format", "{{.State.OOMKilled}}", &own_folder.name];
    // Podman 4 misses it under cgroups v1, where its monitor leaves this file.
    let was_out_of_memory = ask(program, &inspect).await.is_ok_and(|said| said.trim() == "true")
        || own_folder.folder.join("oom").exists();
    let at_once: &[&str] =
        if sandbox.engine == Some(SandboxEngine::Podman) { &["--time=0", "--ignore"] } else { &[] };
    let remove = [&["rm", "--force", "--volumes"], at_once, &[&own_folder.name]].concat();
    // If its monitor was ended before it, Podman finds out that it has stopped only by failing to stop it.
    let removed = match ask(program, &remove).await {
        Err(_) => ask(program, &remove).await,
        removed => removed,
    };
    match removed {
        Err(why) if !why.to_lowercase().contains("no such container") => Err(failure(
            format!("The container {} could not be removed: {why}", own_folder.name),
            format!("Remove it with `{} rm --force {}`.", program.display(), own_folder.name),
        )),
        _ => Ok(was_out_of_memory),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_engine_is_known_by_what_it_says_of_itself() {
        let plain = Engine::default();
        let seccomp = "name=seccomp,profile=builtin";
        for (info, engine) in [
            (json!({"OperatingSystem": "Ubuntu 24.04", "SecurityOptions": [seccomp]}), plain),
            (json!({"SecurityOptions": [seccomp, "name=rootless"]}), Engine { is_rootless: true, ..plain }),
            (json!({"SecurityOptions": ["name=userns"]}), Engine { is_remapped: true, ..plain }),
            (json!({"OperatingSystem": "Docker Desktop"}), Engine { is_docker_desktop: true, ..plain }),
            (
                json!({"host": {"serviceIsRemote": true, "security": {"rootless": true}}}),
                Engine { is_podman: true, is_rootless: true, is_remote: true, ..plain },
            ),
        ] {
            assert_eq!(read_info(&info), engine, "{info}");
        }
    }
}
