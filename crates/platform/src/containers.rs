//! What a container must be given, which depends on where its engine runs and as whom.

use crate::System;

/// What an engine says of itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Engine {
    pub is_podman: bool,
    pub is_rootless: bool,
    /// Docker's daemon is root, and maps each container's users to a range that is nobody's.
    pub is_remapped: bool,
    pub is_docker_desktop: bool,
    /// Podman's command is only the client of a service, which may be in a virtual machine.
    pub is_remote: bool,
}

/// How to be the user inside, who can read their private files and owns what is written.
#[derive(Debug, PartialEq, Eq)]
pub struct Identity {
    pub user: String,
    pub namespace: Option<&'static str>,
}

impl Engine {
    /// Files that are shared with a virtual machine arrive, but a socket among them leads nowhere.
    pub fn is_in_virtual_machine(self, system: System) -> bool {
        system == System::MacOs || self.is_docker_desktop || self.is_remote
    }

    pub fn identity(self, system: System, user: u32, group: u32) -> Identity {
        // These show the user's files as root's, and give every other id to nobody. That root has no capabilities.
        let is_user_root =
            !self.is_podman && system == System::Linux && (self.is_rootless || self.is_docker_desktop);
        let namespace = if self.is_podman && self.is_rootless {
            Some("keep-id")
        } else {
            (self.is_remapped && !is_user_root).then_some("host")
        };
        Identity { user: if is_user_root { "0:0".into() } else { format!("{user}:{group}") }, namespace }
    }
}

/// Whether a container, which is always Linux, might run a program that was built for the host.
pub fn runs_host_programs(system: System) -> bool {
    system == System::Linux
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_user_inside_is_the_one_who_owns_the_files() {
        let docker = Engine::default();
        let podman = Engine { is_podman: true, ..docker };
        for (system, engine, user, namespace, is_apart) in [
            (System::Linux, docker, "501:20", None, false),
            (System::Linux, Engine { is_rootless: true, ..docker }, "0:0", None, false),
            (System::Linux, Engine { is_remapped: true, ..docker }, "501:20", Some("host"), false),
            (System::Linux, Engine { is_docker_desktop: true, ..docker }, "0:0", None, true),
            (System::Linux, podman, "501:20", None, false),
            (System::Linux, Engine { is_rootless: true, ..podman }, "501:20", Some("keep-id"), false),
            (System::MacOs, docker, "501:20", None, true),
            (System::MacOs, Engine { is_docker_desktop: true, ..docker }, "501:20", None, true),
            (System::MacOs, podman, "501:20", None, true),
            (System::MacOs, Engine { is_rootless: true, ..podman }, "501:20", Some("keep-id"), true),
        ] {
            let case = format!("{system:?} {engine:?}");
            assert_eq!(engine.identity(system, 501, 20), Identity { user: user.into(), namespace }, "{case}");
            assert_eq!(engine.is_in_virtual_machine(system), is_apart, "{case}");
        }
    }
}
