//! Confines writes with another program: bubblewrap on Linux, or Seatbelt's `sandbox-exec` on macOS.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Rules, existing};
use crate::environment::Variables;

const SYSTEM_PATH: &str = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin";
const SEATBELT: &str = "/usr/bin/sandbox-exec";

/// The sockets of container engines, which would write anywhere for whoever asks.
pub(super) fn engine_sockets(variables: &Variables, allowed: &[PathBuf]) -> Vec<PathBuf> {
    let within = |name: &str, path: &str| variables.get(name).map(|folder| Path::new(folder).join(path));
    let named = variables.get("DOCKER_HOST").and_then(|host| host.strip_prefix("unix://")).map(PathBuf::from);
    let own = [
        named,
        within("XDG_RUNTIME_DIR", "docker.sock"),
        within("XDG_RUNTIME_DIR", "podman/podman.sock"),
        within("HOME", ".docker/desktop/docker.sock"),
        within("HOME", ".docker/run/docker.sock"),
    ];
    let system = ["/var/run/docker.sock", "/run/podman/podman.sock"].map(PathBuf::from);
    let mut found = existing(own.into_iter().flatten().chain(system));
    let is_usable = |socket: &PathBuf| rustix::fs::access(socket, rustix::fs::Access::WRITE_OK).is_ok();
    found.retain(|socket| is_usable(socket) && !allowed.contains(socket));
    found
}

pub(super) fn command(rules: &Rules, hidden: &[PathBuf]) -> Option<Vec<String>> {
    if Path::new(SEATBELT).exists() { Some(seatbelt(rules, hidden)) } else { bubblewrap(rules, hidden) }
}

fn bubblewrap(rules: &Rules, hidden: &[PathBuf]) -> Option<Vec<String>> {
    const BASE: &str = "--cap-drop ALL --ro-bind / / --dev-bind /dev /dev --bind /proc /proc";
    let program = which::which_in("bwrap", Some(SYSTEM_PATH), "/").ok()?;
    // It is often installed where the system forbids the namespaces that it needs.
    let mut trial = Command::new(&program);
    trial.args(BASE.split(' ')).args(["/bin/sh", "-c", ":"]).stdin(Stdio::null());
    trial.output().ok().filter(|output| output.status.success())?;

    let mut argv = vec![program.display().to_string()];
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
    Some(argv)
}

/// The last rule that matches decides. Paths are parameters, so that none is read as part of the profile.
fn seatbelt(rules: &Rules, hidden: &[PathBuf]) -> Vec<String> {
    let mut profile =
        r#"(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))"#.to_owned();
    let mut argv = vec![SEATBELT.to_owned()];
    for (rule, paths) in [
        ("allow file-write*", &rules.temporary[..]),
        ("deny file-write*", &rules.protected),
        ("allow file-write*", &rules.writable),
        ("deny network-outbound", hidden),
    ] {
        for path in paths {
            let name = format!("PATH{}", argv.len());
            profile += &format!(r#"({rule} (subpath (param "{name}")))"#);
            argv.extend(["-D".into(), format!("{name}={}", path.display())]);
        }
    }
    argv.extend(["-p".into(), profile]);
    argv
}
