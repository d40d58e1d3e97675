//! A sandbox with no image: the host's own programs, read-only, and nothing else of the host's.

use std::path::Path;

use super::Confined;

/// The folders of installed programs.
pub const SYSTEM: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
/// Not all of `/etc`, which holds secrets that root could read.
const SETTINGS: &str = "alternatives ca-certificates crypto-policies fonts group host.conf hosts ld.so.cache localtime \
    nsswitch.conf os-release passwd pki/ca-trust pki/tls/certs protocols resolv.conf services ssl/certs ssl/openssl.cnf terminfo";

pub fn gpus() -> Vec<String> {
    let names = Path::new("/dev")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    names
        .filter(|name| name.starts_with("nvidia") || name == "dri" || name == "kfd")
        .map(|name| format!("/dev/{name}"))
        .collect()
}

pub(super) fn command(program: String, confined: &Confined) -> Vec<String> {
    let mut argv = Vec::new();
    let mut push = |words: &[&str]| argv.extend(words.iter().map(|word| (*word).to_owned()));
    // Its first process is a copy of bubblewrap, whose environment the sandbox could read.
    push(&["/usr/bin/env", "-i", "PATH=/usr/local/bin:/usr/bin:/bin", &program]);
    push(&["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "sandbox"]);
    push(&["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]);
    if confined.sandbox.has_network() && !super::network::is_own(confined.sandbox) {
        push(&["--share-net"]);
    }
    if !confined.has_terminal {
        push(&["--new-session"]);
    }
    for path in
        SYSTEM.map(str::to_owned).into_iter().chain(SETTINGS.split(' ').map(|name| format!("/etc/{name}")))
    {
        if !confined.mounts.iter().any(|mount| mount.inside == Path::new(&path)) {
            push(&["--ro-bind-try", &path, &path]);
        }
    }
    if confined.sandbox.gpu == Some(true) {
        gpus().iter().for_each(|device| push(&["--dev-bind", device, device]));
        push(&["--ro-bind", "/sys", "/sys"]);
    }
    for mount in &confined.mounts {
        let how = if mount.is_writable { "--bind" } else { "--ro-bind" };
        push(&[how, &mount.host.to_string_lossy(), &mount.inside.to_string_lossy()]);
    }
    push(&["--remount-ro", "/", "--chdir", &confined.cwd.to_string_lossy(), "--", "/bin/sh"]);
    argv
}
