//! Gives its sockets to a container in a virtual machine, where a mounted socket leads nowhere.
//!
//! `coppice tunnel` carries their connections over the standard input and output of an `exec`. Its other end
//! listens in the container's own `/tmp`, which becomes `COPPICE_HOME` there.

use std::path::Path;

use coppice_api::env;

use super::{COPPICE, HOLDER_SOCKET, INSIDE, Mount, SOCKETS};

const HOME: &str = "/tmp/coppice";

/// Holds the program back until the sockets are there.
pub(super) const JOIN: &str = r#"/coppice/bin/coppice tunnel-inside || {
    echo "An engine in a virtual machine needs this version of coppice in its image. The Containerfile adds it." >&2
    exit 1
}"#;

/// Takes the sockets out of `mounts`. Returns what goes before the container's command, if there were any.
pub(super) fn prepare(
    coppice: &Path,
    engine_program: &Path,
    container: &str,
    mounts: &mut Vec<Mount>,
    variables: &mut Vec<(String, String)>,
) -> Option<Vec<String>> {
    let sockets: Vec<_> = mounts.extract_if(.., |mount| mount.is_socket()).collect();
    if sockets.is_empty() {
        return None;
    }
    let mut argv = vec![coppice.display().to_string(), "tunnel".into()];
    let mut exec = vec![engine_program.display().to_string()];
    let home = format!("--env={}={HOME}", env::HOME);
    exec.extend(["exec", "--interactive", &home, container, COPPICE, "tunnel-inside"].map(str::to_owned));
    for Mount { mut host, mut inside, .. } in sockets {
        if inside == Path::new(SOCKETS) {
            host.push("engine.sock");
            inside.push("engine.sock");
        }
        argv.push(format!("--socket={}", host.display()));
        exec.push(inside.strip_prefix(INSIDE).unwrap_or(&inside).display().to_string());
    }
    for (name, value) in variables {
        if name == env::HOME || (name == env::HOLDER && value == HOLDER_SOCKET) {
            *value = value.replacen(INSIDE, HOME, 1);
        }
    }
    argv.extend(exec.iter().map(|word| format!("--exec={word}")).chain(["--".into()]));
    Some(argv)
}
