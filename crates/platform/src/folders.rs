//! Where each system keeps programs, temporary files and the sockets of container engines.

use std::path::{Path, PathBuf};

use crate::System;

/// All that macOS puts on the `PATH` of an app that is started from the Dock or the Finder.
const BARE: [&str; 4] = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/// Whether a `PATH` leads to nothing that the user has installed.
pub fn is_bare(search_path: &str) -> bool {
    search_path.split(':').all(|folder| folder.is_empty() || BARE.contains(&folder))
}

/// The login shell's `PATH`, if it gave one, and then the usual places that are not on it. It is never bare.
pub fn full_search_path(system: System, from_shell: Option<&str>) -> String {
    let installed: &[&str] = match system {
        System::Linux => &["/usr/local/bin"],
        System::MacOs => &["/opt/homebrew/bin", "/usr/local/bin"],
    };
    let mut folders: Vec<_> = from_shell.unwrap_or_default().split(':').collect();
    // A relative one would find programs in whichever worktree a command runs in.
    folders.retain(|folder| folder.starts_with('/'));
    for folder in installed.iter().chain(&BARE) {
        if !folders.contains(folder) {
            folders.push(folder);
        }
    }
    folders.join(":")
}

/// Where in the home a tool keeps the folder that it has at `on_linux` there.
pub fn usual_place(system: System, on_linux: &str) -> &str {
    match (system, on_linux) {
        (System::MacOs, ".local/share/pnpm") => "Library/pnpm",
        _ => on_linux,
    }
}

/// The folders in which any program expects to write. `own` is the user's `TMPDIR`.
pub fn temporary(system: System, own: Option<&Path>) -> Vec<PathBuf> {
    let shared = match system {
        System::Linux => ["/tmp", "/dev/shm"],
        System::MacOs => ["/tmp", "/var/tmp"],
    };
    // Beside each user's temporary folder, `T`, is the one in which Apple's compilers keep their caches.
    let is_apples = |own: &&Path| {
        system == System::MacOs
            && own.ends_with("T")
            && (own.starts_with("/var/folders") || own.starts_with("/private/var/folders"))
    };
    let caches = own.filter(is_apples).map(|own| own.with_file_name("C"));
    shared.map(PathBuf::from).into_iter().chain(own.map(PathBuf::from)).chain(caches).collect()
}

/// The usual sockets of container engines: the variable that names a folder, and a path in that folder.
pub fn container_sockets(system: System) -> &'static [(&'static str, &'static str)] {
    match system {
        System::Linux => &[
            ("XDG_RUNTIME_DIR", "docker.sock"),
            ("XDG_RUNTIME_DIR", "podman/podman.sock"),
            ("HOME", ".docker/desktop/docker.sock"),
            ("HOME", ".docker/run/docker.sock"),
        ],
        System::MacOs => &[
            ("HOME", ".docker/run/docker.sock"),
            ("HOME", ".docker/desktop/docker.sock"),
            ("HOME", "Library/Containers/com.docker.docker/Data/docker.raw.sock"),
            ("HOME", ".colima/default/docker.sock"),
            ("HOME", ".colima/docker.sock"),
            ("HOME", ".config/colima/default/docker.sock"),
            ("HOME", ".orbstack/run/docker.sock"),
            ("HOME", ".rd/docker.sock"),
            ("HOME", ".local/share/containers/podman/machine/podman.sock"),
            ("TMPDIR", "podman/podman-machine-default-api.sock"),
        ],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_docks_path_is_replaced_once() {
        assert!(is_bare("/usr/bin:/bin:/usr/sbin:/sbin") && is_bare(""));
        assert!(!is_bare("/opt/homebrew/bin:/usr/bin:/bin"));
        assert_eq!(
            full_search_path(System::MacOs, Some("/Users/me/bin:.:/usr/bin::/usr/local/bin")),
            "/Users/me/bin:/usr/bin:/usr/local/bin:/opt/homebrew/bin:/bin:/usr/sbin:/sbin"
        );
        for system in [System::Linux, System::MacOs] {
            for from_shell in [None, Some("/usr/bin:/bin")] {
                assert!(!is_bare(&full_search_path(system, from_shell)));
            }
        }
    }

    #[test]
    fn only_apples_temporary_folder_has_caches_beside_it() {
        let last = |system, own| temporary(system, Some(Path::new(own))).pop().unwrap();
        assert_eq!(last(System::MacOs, "/var/folders/ab/cd/T/"), Path::new("/var/folders/ab/cd/C"));
        assert_eq!(last(System::MacOs, "/Users/me/T"), Path::new("/Users/me/T"));
        assert_eq!(last(System::Linux, "/var/folders/ab/cd/T"), Path::new("/var/folders/ab/cd/T"));
    }
}
