//! Confines writes with another program: bubblewrap on Linux, or Seatbelt's `sandbox-exec` on macOS.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use coppice_core::text;
use coppice_platform::seatbelt::{self, Writes};
use coppice_platform::{System, apparmor, folders};

use super::existing;
use crate::environment::Variables;

const SYSTEM_PATH: &str = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin";
const BASE: &str = "--cap-drop ALL --ro-bind / / --dev-bind /dev /dev --bind /proc /proc";

/// The sockets of container engines, which would write anywhere for whoever asks.
pub(super) fn engine_sockets(variables: &Variables, allowed: &[PathBuf]) -> Vec<PathBuf> {
    let within = |name: &str, path: &str| variables.get(name).map(|folder| Path::new(folder).join(path));
    let named = variables.get("DOCKER_HOST").and_then(|host| host.strip_prefix("unix://")).map(PathBuf::from);
    let own =
        folders::container_sockets(System::CURRENT).iter().filter_map(|(name, path)| within(name, path));
    let system = ["/var/run/docker.sock", "/run/podman/podman.sock"].map(PathBuf::from);
    let mut found = existing(own.chain(named).chain(system));
    let is_usable = |socket: &PathBuf| rustix::fs::access(socket, rustix::fs::Access::WRITE_OK).is_ok();
    found.retain(|socket| is_usable(socket) && !allowed.contains(socket));
    found
}

/// The system's program, if it works here. Otherwise why not, and what to do about that.
pub(super) fn working(system: System) -> Result<String, String> {
    let program = match system {
        System::MacOs => {
            try_out(Path::new(seatbelt::PROGRAM), ["-p", "(version 1)(allow default)"])
                .map_err(|why| format!("Seatbelt is not working: {why}. {}", seatbelt::ADVICE))?;
            PathBuf::from(seatbelt::PROGRAM)
        }
        System::Linux => {
            let program = which::which_in("bwrap", Some(SYSTEM_PATH), "/").map_err(|_| "Install it.")?;
            // It is often installed where the system forbids the namespaces that it needs.
            try_out(&program, BASE.split(' '))
                .map_err(|why| format!("It said: {why}. {}", apparmor::advice(&program, &why)))?;
            program
        }
    };
    Ok(program.display().to_string())
}

fn try_out<'a>(program: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Result<(), String> {
    let mut trial = Command::new(program);
    trial.args(arguments).args(["/bin/sh", "-c", ":"]).stdin(Stdio::null());
    let output = trial.output().map_err(|cause| cause.to_string())?;
    match output.status.success() {
        true => Ok(()),
        false => Err(text::one_line(&String::from_utf8_lossy(&output.stderr), 300)),
    }
}

pub(super) fn bubblewrap(program: String, rules: &Writes, hidden: &[PathBuf]) -> Vec<String> {
    let mut argv = vec![program];
    argv.extend(BASE.split(' ').map(str::to_owned));
    let mut mount = |how: &str, from: &Path, to: &Path| {
        argv.extend([how.into(), from.display().to_string(), to.display().to_string()]);
    };
    let is_opened = |path: &&PathBuf| rules.temporary.iter().any(|folder| path.starts_with(folder));
    for (how, paths) in [
        ("--bind", rules.temporary.iter().collect::<Vec<_>>()),
        ("--ro-bind", rules.protected.iter().filter(is_opened).collect()),
        ("--bind", rules.writable.iter().collect()),
    ] {
        paths.into_iter().for_each(|path| mount(how, path, path));
    }
    hidden.iter().for_each(|socket| mount("--ro-bind", Path::new("/dev/null"), socket));
    argv.push("--".into());
    argv
}
