//! Profiles for Seatbelt, the sandbox of macOS, as arguments for `sandbox-exec`.
//!
//! The last rule that matches decides, but a rule for one operation outranks any for a family such as `file-write*`.
//! Seatbelt compares real paths, so none that is given here may lead through a link.

use std::path::{Path, PathBuf};

pub const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// What the user can do when `sandbox-exec` fails with any profile.
pub const ADVICE: &str = "It cannot be used from inside another sandbox, so run `coppice engine stop` and start Coppice \
    from the Dock or an ordinary terminal.";

/// The parameter of a [`sandbox`] that names its terminal, which whoever starts it must define.
pub const TERMINAL: &str = "TERMINAL";

const SANDBOX_BASE: &str = include_str!("seatbelt/base.sb");
const SANDBOX_NETWORK: &str = include_str!("seatbelt/network.sb");

/// Paths are parameters, so that none is read as part of the profile.
struct Profile {
    text: String,
    paths: Vec<PathBuf>,
}

impl Profile {
    /// `PATH` in the rule stands for the path.
    fn add(&mut self, rule: &str, path: &Path) {
        let number = self.paths.iter().position(|known| known == path).unwrap_or_else(|| {
            self.paths.push(path.into());
            self.paths.len() - 1
        });
        self.text += &rule.replace("PATH", &format!(r#"(param "P{number}")"#));
        self.text.push('\n');
    }

    /// Otherwise a link could be left in the folder's place, and the next profile would open where that leads.
    fn pin(&mut self, folder: &Path) {
        self.add("(deny file-write-unlink (literal PATH))", folder);
    }

    fn arguments(self) -> Vec<String> {
        let define =
            |(number, path): (usize, &PathBuf)| ["-D".into(), format!("P{number}={}", path.display())];
        self.paths.iter().enumerate().flat_map(define).chain(["-p".into(), self.text]).collect()
    }
}

/// Where a confined command may write. Each list outranks the one before.
pub struct Writes {
    pub temporary: Vec<PathBuf>,
    pub protected: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

/// Limits writes, and connections to the `hidden` sockets. All else is allowed.
pub fn fence(writes: &Writes, hidden: &[PathBuf]) -> Vec<String> {
    let text = "(version 1)\n(allow default)\n(deny file-write*)\n(allow file-write* (subpath \"/dev\"))\n";
    let mut profile = Profile { text: text.into(), paths: Vec::new() };
    for (rule, paths) in [
        ("(allow file-write* (subpath PATH))", &writes.temporary[..]),
        ("(deny file-write* (subpath PATH))", &writes.protected),
        ("(allow file-write* (subpath PATH))", &writes.writable),
        ("(deny network-outbound (remote unix-socket (path-literal PATH)))", hidden),
    ] {
        paths.iter().for_each(|path| profile.add(rule, path));
    }
    // Moving a folder above a protected one would take that out from under its rule.
    let above = writes.protected.iter().chain(hidden).flat_map(|path| path.ancestors());
    let mut pinned: Vec<_> =
        above.filter(|path| writes.temporary.iter().any(|folder| path.starts_with(folder))).collect();
    pinned.extend(writes.writable.iter().map(PathBuf::as_path));
    pinned.sort();
    pinned.dedup();
    pinned.into_iter().for_each(|path| profile.pin(path));
    profile.arguments()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
    /// To a socket, or to those in a folder.
    Connect,
}

/// Denies all but the system's own programs, what is `granted`, and perhaps the network.
pub fn sandbox(granted: &[(PathBuf, Access)], has_network: bool) -> Vec<String> {
    let network = if has_network { SANDBOX_NETWORK } else { "" };
    let mut profile = Profile { text: format!("{SANDBOX_BASE}{network}"), paths: Vec::new() };
    // A folder sorts before what is in it, which therefore outranks it.
    let mut granted = granted.to_vec();
    granted.sort();
    granted.dedup();
    for (path, access) in &granted {
        profile.add("(allow file-read* (subpath PATH))", path);
        let is_in_writable =
            granted.iter().any(|(folder, access)| *access == Access::Write && path.starts_with(folder));
        if *access == Access::Write {
            profile.add("(allow file-write* (subpath PATH))", path);
            profile.add("(allow network-bind network-inbound (local unix-socket (subpath PATH)))", path);
            profile.pin(path);
        } else if is_in_writable {
            profile.add("(deny file-write* (subpath PATH))", path);
        }
        if *access != Access::Read {
            profile.add("(allow network-outbound (remote unix-socket (subpath PATH)))", path);
        }
    }
    profile.arguments()
}

/// Whether a program's output shows that it tried to apply a profile while it was under one.
pub fn shows_nesting(output: &str) -> bool {
    ["sandbox_apply: Operation not permitted", "sandbox initialization failed: Operation not permitted"]
        .iter()
        .any(|sign| output.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The profile's rules that name a path, with the paths filled in.
    fn rules(arguments: &[String]) -> Vec<String> {
        let mut text = arguments.last().unwrap().clone();
        for (name, path) in arguments[..arguments.len() - 2].iter().filter_map(|word| word.split_once('=')) {
            text = text.replace(&format!(r#"(param "{name}")"#), &format!("<{path}>"));
        }
        text.lines().filter(|line| line.contains('<')).map(str::to_owned).collect()
    }

    #[test]
    fn a_checkout_in_the_temporary_folder_can_be_neither_written_nor_moved() {
        let writes = Writes {
            temporary: vec!["/tmp".into()],
            protected: vec!["/tmp/me/shop".into()],
            writable: vec!["/tmp/me/shop/tree".into()],
        };
        assert_eq!(
            rules(&fence(&writes, &["/run/docker.sock".into()])),
            [
                "(allow file-write* (subpath </tmp>))",
                "(deny file-write* (subpath </tmp/me/shop>))",
                "(allow file-write* (subpath </tmp/me/shop/tree>))",
                "(deny network-outbound (remote unix-socket (path-literal </run/docker.sock>)))",
                "(deny file-write-unlink (literal </tmp>))",
                "(deny file-write-unlink (literal </tmp/me>))",
                "(deny file-write-unlink (literal </tmp/me/shop>))",
                "(deny file-write-unlink (literal </tmp/me/shop/tree>))",
            ]
        );
    }

    #[test]
    fn what_is_read_only_stays_so_inside_a_writable_folder() {
        let granted = [("/tree/.git", Access::Read), ("/tree", Access::Write), ("/run", Access::Connect)];
        assert_eq!(
            rules(&sandbox(&granted.map(|(path, access)| (path.into(), access)), false)),
            [
                "(allow file-read* (subpath </run>))",
                "(allow network-outbound (remote unix-socket (subpath </run>)))",
                "(allow file-read* (subpath </tree>))",
                "(allow file-write* (subpath </tree>))",
                "(allow network-bind network-inbound (local unix-socket (subpath </tree>)))",
                "(deny file-write-unlink (literal </tree>))",
                "(allow network-outbound (remote unix-socket (subpath </tree>)))",
                "(allow file-read* (subpath </tree/.git>))",
                "(deny file-write* (subpath </tree/.git>))",
            ]
        );
    }

    #[test]
    fn a_path_is_never_part_of_the_profile_and_the_network_is_off_unless_asked_for() {
        let granted = [(PathBuf::from(r#"/PATH")) (allow default"#), Access::Write)];
        for has_network in [false, true] {
            let text = sandbox(&granted, has_network).pop().unwrap();
            assert!(text.contains("(deny default)") && !text.contains("allow default"));
            assert_eq!(text.contains("(remote ip)"), has_network);
            let code: String = text.lines().filter(|line| !line.trim_start().starts_with(';')).collect();
            assert_eq!(code.matches('(').count(), code.matches(')').count());
        }
    }
}
