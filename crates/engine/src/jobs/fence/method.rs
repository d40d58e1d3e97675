//! Chooses what confines a command. Where nothing can, the command does not run.

use std::path::Path;

use coppice_platform::System;

pub(super) struct Situation<'a> {
    pub system: System,
    pub has_landlock: bool,
    /// A protected folder is inside a temporary one.
    pub is_nested: bool,
    /// A container engine's, which must be hidden.
    pub socket: Option<&'a Path>,
}

/// With the program that does it.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Method {
    Landlock,
    Bubblewrap(String),
    Seatbelt(String),
}

/// `wrapper` tries the system's own program, and gives its path or why it does not work.
pub(super) fn choose(
    situation: &Situation,
    wrapper: impl FnOnce() -> Result<String, String>,
) -> Result<Method, String> {
    let Situation { system, has_landlock, is_nested, socket } = *situation;
    if system == System::MacOs {
        return wrapper().map(Method::Seatbelt);
    }
    // Landlock can neither close part of a folder that it has opened, nor hide a socket.
    if has_landlock && !is_nested && socket.is_none() {
        return Ok(Method::Landlock);
    }
    match (wrapper(), socket) {
        (Ok(program), _) => Ok(Method::Bubblewrap(program)),
        (Err(why), Some(socket)) => Err(format!(
            "{} can write anywhere, and hiding it takes a working bubblewrap. {why}",
            socket.display()
        )),
        (Err(_), None) if has_landlock => Ok(Method::Landlock),
        (Err(why), None) => {
            Err(format!("this system has neither Landlock, from Linux 6.2, nor a working bubblewrap. {why}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UBUNTU: Situation =
        Situation { system: System::Linux, has_landlock: true, is_nested: false, socket: None };

    fn works() -> Result<String, String> {
        Ok("wrapper".into())
    }

    fn is_refused() -> Result<String, String> {
        Err("It is refused".into())
    }

    #[test]
    fn landlock_serves_where_bubblewrap_is_refused_but_cannot_hide_a_socket() {
        assert_eq!(choose(&UBUNTU, || unreachable!()), Ok(Method::Landlock));
        let nested = Situation { is_nested: true, ..UBUNTU };
        assert_eq!(choose(&nested, works), Ok(Method::Bubblewrap("wrapper".into())));
        assert_eq!(choose(&nested, is_refused), Ok(Method::Landlock));
        let with_docker = Situation { socket: Some(Path::new("/run/docker.sock")), ..UBUNTU };
        for situation in [with_docker, Situation { has_landlock: false, ..UBUNTU }] {
            assert_eq!(choose(&situation, works), Ok(Method::Bubblewrap("wrapper".into())));
            assert!(choose(&situation, is_refused).unwrap_err().ends_with("It is refused"));
        }
    }

    #[test]
    fn a_mac_has_seatbelt_or_nothing() {
        let mac = Situation { system: System::MacOs, has_landlock: false, ..UBUNTU };
        assert_eq!(choose(&mac, works), Ok(Method::Seatbelt("wrapper".into())));
        assert_eq!(choose(&mac, is_refused), Err("It is refused".into()));
    }
}
