//! Gives a bubblewrap sandbox a network of its own, which leads out through slirp4netns. The host's loopback and
//! its abstract sockets, an X server's among them, are not on it.
//!
//! A gateway or a proxy that the agent's settings name on the loopback is passed through, port by port.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use coppice_core::sandbox::Sandbox;
use coppice_core::{Result, SandboxEngine};

use super::{Mount, failure};
use crate::support::files;

/// Waits until `coppice network` on the host has connected the sandbox.
pub(super) const JOIN: &str =
    "[ ! -d /coppice/ports ] || (/coppice/bin/coppice network-inside /coppice/ports &) | read -r _ || exit";

pub(super) fn is_own(sandbox: &Sandbox) -> bool {
    sandbox.engine == Some(SandboxEngine::Bubblewrap)
        && sandbox.has_network()
        && sandbox.network_mode.is_none()
}

pub(super) fn program(search_path: Option<&str>) -> Result<PathBuf> {
    which::which_in("slirp4netns", search_path, "/").or_else(|_| which::which_in("slirp4netns", Some("/usr/bin:/bin"), "/")).map_err(|_| {
        failure(
            "The sandbox needs slirp4netns for a network of its own, and that is not installed",
            r#"Install it. With `network_mode = "host"` the sandbox shares your network instead, your local services included."#,
        )
    })
}

/// The port, if the whole of a setting, or of what follows its `=`, is an address on the loopback.
fn loopback_port(text: &str) -> Option<u16> {
    let address =
        text.split_once('=').filter(|(name, _)| !name.contains('/')).map_or(text, |(_, value)| value);
    let address = address.trim_matches(['"', '\'']);
    let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
    let rest =
        address.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).map_or(address, |(_, rest)| rest);
    let (host, port) = rest.split('/').next()?.rsplit('@').next()?.rsplit_once(':')?;
    ["localhost", "127.0.0.1", "[::1]"].contains(&host).then(|| port.parse().ok())?
}

/// Returns what goes before the sandbox's command, which must start in `folder`, and what it must mount.
pub(super) fn prepare<'a>(
    coppice: &Path,
    search_path: Option<&str>,
    folder: &Path,
    settings: impl Iterator<Item = &'a String>,
) -> Result<(Vec<String>, [Mount; 2])> {
    // slirp4netns answers at this address, with the host's own resolver.
    let hosts = std::fs::read_to_string("/etc/resolv.conf").unwrap_or_default();
    let others = hosts.split_inclusive('\n').filter(|line| !line.starts_with("nameserver"));
    files::write(
        &folder.join("resolv.conf"),
        format!("nameserver 10.0.2.3\n{}", others.collect::<String>()),
    )?;
    let ports: BTreeSet<_> = settings.filter_map(|text| loopback_port(text)).collect();
    let mut argv =
        vec![coppice.display().to_string(), "network".into(), program(search_path)?.display().to_string()];
    // A socket's path is limited to about 100 bytes, so this one is relative.
    argv.push("ports".into());
    argv.extend(ports.iter().map(u16::to_string).chain(["--".into()]));
    Ok((
        argv,
        [
            Mount::read(folder.join("ports"), "/coppice/ports"),
            Mount::read(folder.join("resolv.conf"), "/etc/resolv.conf"),
        ],
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_setting_that_is_an_address_opens_a_port() {
        for text in [
            "http://localhost:4000/v1?a=b",
            "socks5://me:pw@127.0.0.1:4000",
            "localhost:4000",
            "url=\"http://[::1]:4000\"",
        ] {
            assert_eq!(loopback_port(text), Some(4000), "{text}");
        }
        for text in [
            "Bash(curl http://localhost:4000)",
            "https://example.com:4000",
            "localhost:10.0",
            "http://localhost",
        ] {
            assert_eq!(loopback_port(text), None, "{text}");
        }
    }
}
