//! Decides which processes belong to a program.
//!
//! On Linux a holder adopts its program's orphans, so each of them descends from it. On macOS an orphan goes to
//! process 1, and the kernel hides the environment of Apple's own programs, `/bin/sh` among them. Such a process is
//! known only by its session, its process group, or where and when it began.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::System;

const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "ksh", "csh", "tcsh"];

pub fn can_adopt_orphans(system: System) -> bool {
    system == System::Linux
}

/// Does nothing on a system that cannot.
pub fn adopt_orphans(adopt: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(adopt.then(rustix::process::getpid));
    #[cfg(not(target_os = "linux"))]
    let _ = adopt;
}

/// `None` for a process that has gone, or whose group is the kernel's or that of another namespace.
#[allow(unsafe_code)]
pub fn group_of(pid: u32) -> Option<u32> {
    // SAFETY: it takes no pointer. rustix's own would assume that the group is never 0.
    let group = unsafe { libc::getpgid(pid.try_into().ok()?) };
    u32::try_from(group).ok().filter(|group| *group != 0)
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Environment {
    /// It has the variable that marks the program's processes.
    Marked,
    #[default]
    Unmarked,
    Hidden,
}

#[derive(Debug, Clone, Default)]
pub struct Process {
    pub pid: u32,
    pub parent: Option<u32>,
    pub group: Option<u32>,
    pub session: Option<u32>,
    pub name: String,
    pub environment: Environment,
    pub cwd: Option<PathBuf>,
    /// In seconds since 1970.
    pub started: u64,
}

/// What is known of a program, besides its mark.
#[derive(Debug, Default)]
pub struct Clues {
    /// The process that is looking. It is never a member, though what descends from it may be.
    pub own: u32,
    pub root: Option<u32>,
    /// Processes that were members a moment ago. They, and the sessions and groups that they led, still count.
    pub known: HashSet<u32>,
    /// A folder that the program has had to itself, and since when.
    pub folder: Option<(PathBuf, u64)>,
}

impl Clues {
    /// The program's processes, which the next look remembers: one that outlives its parent has nothing else to be
    /// known by.
    pub fn look(&mut self, living: &[Process]) -> HashSet<u32> {
        let found = members(living, self);
        // The id of one that has ended may be given to a stranger, unless a session or a group still has it.
        let leaders: HashSet<_> =
            living.iter().flat_map(|process| [process.session, process.group]).flatten().collect();
        self.known.retain(|pid| leaders.contains(pid));
        self.known.extend(&found);
        found
    }
}

/// The program's processes, among those that are `living`.
fn members(living: &[Process], clues: &Clues) -> HashSet<u32> {
    let by_id: HashMap<_, _> = living.iter().map(|process| (process.pid, process)).collect();
    let mut found = clues.known.clone();
    found.extend(clues.root);
    let is_first =
        |process: &&Process| process.environment == Environment::Marked || is_stray(process, &by_id, clues);
    found.extend(living.iter().filter(is_first).map(|process| process.pid));
    loop {
        // A session or a group can be entered only from its leader's side. That of the one who looks has its helpers.
        let is_related = |process: &&Process| {
            let mut leaders = [process.session, process.group].into_iter().flatten();
            process.parent.is_some_and(|parent| found.contains(&parent))
                || leaders.any(|leader| leader != clues.own && found.contains(&leader))
        };
        let outside = living.iter().filter(|process| !found.contains(&process.pid));
        let more: Vec<_> = outside.filter(is_related).map(|process| process.pid).collect();
        if more.is_empty() {
            break;
        }
        found.extend(more);
    }
    found.retain(|pid| *pid != clues.own && by_id.contains_key(pid));
    found
}

/// An orphan that cannot be asked whose it is, which began in the program's folder while the program had it.
fn is_stray(process: &Process, by_id: &HashMap<u32, &Process>, clues: &Clues) -> bool {
    let Some((folder, since)) = &clues.folder else { return false };
    let is_abandoned = match process.session {
        // Agents give each command's shell a session. Anything else that leads one is a daemon, such as `screen`.
        Some(leader) if leader == process.pid => SHELLS.contains(&process.name.as_str()),
        // While its leader lives, a session is somebody's terminal.
        Some(leader) => !by_id.contains_key(&leader),
        None => false,
    };
    is_abandoned
        && process.environment == Environment::Hidden
        && process.parent == Some(1)
        && process.started >= *since
        && process.cwd.as_ref().is_some_and(|cwd| cwd.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOLDER: u32 = 10;
    const PROGRAM: u32 = 11;
    const USERS_TERMINAL: u32 = 20;
    const GONE: u32 = 30;

    /// A shell loop in the worktree, as macOS shows it once the shell that started it has ended.
    fn orphan() -> Process {
        Process {
            pid: 50,
            parent: Some(1),
            group: Some(GONE),
            session: Some(GONE),
            name: "sh".into(),
            environment: Environment::Hidden,
            cwd: Some("/tree/src".into()),
            started: 101,
        }
    }

    fn members_among(more: &[Process]) -> Vec<u32> {
        let leader = |pid| Process { pid, parent: Some(1), session: Some(pid), ..Process::default() };
        let living = [&[leader(HOLDER), leader(USERS_TERMINAL)], more].concat();
        let folder = Some(("/tree".into(), 100));
        let clues = Clues { own: HOLDER, root: Some(HOLDER), known: [PROGRAM].into(), folder };
        let mut found = Vec::from_iter(members(&living, &clues));
        found.sort();
        found
    }

    #[test]
    fn an_orphan_whose_environment_is_hidden_is_found_with_its_children() {
        let elsewhere = || Process { cwd: Some("/".into()), ..orphan() };
        for process in [
            orphan(),
            Process { session: Some(50), ..orphan() },
            Process { session: Some(PROGRAM), ..elsewhere() },
            Process { group: Some(PROGRAM), ..elsewhere() },
            Process { parent: Some(HOLDER), ..elsewhere() },
            Process { environment: Environment::Marked, ..elsewhere() },
        ] {
            let child = Process { pid: 49, parent: Some(50), ..Process::default() };
            assert_eq!(members_among(&[child, process.clone()]), [49, 50], "{process:?}");
        }
    }

    #[test]
    fn what_the_user_runs_is_left_alone() {
        for process in [
            Process { session: Some(USERS_TERMINAL), ..orphan() },
            Process { parent: Some(USERS_TERMINAL), ..orphan() },
            Process { session: Some(50), name: "screen".into(), ..orphan() },
            Process { environment: Environment::Unmarked, ..orphan() },
            Process { cwd: Some("/tree-2".into()), ..orphan() },
            Process { started: 99, ..orphan() },
            Process { session: Some(HOLDER), group: Some(HOLDER), ..orphan() },
        ] {
            assert_eq!(members_among(std::slice::from_ref(&process)), [0; 0], "{process:?}");
        }
    }

    #[test]
    fn a_member_is_remembered_until_its_id_could_be_anothers() {
        let plain = |pid, group| Process { pid, group: Some(group), ..Process::default() };
        let mut clues = Clues::default();
        assert_eq!(clues.look(&[Process { environment: Environment::Marked, ..plain(50, 50) }]), [50].into());
        assert_eq!(clues.look(&[plain(51, 50)]), [51].into());
        assert_eq!(clues.look(&[plain(52, 50)]), [52].into());
        assert_eq!(clues.look(&[]), [].into());
        assert_eq!(clues.look(&[plain(50, 50), plain(52, 52)]), [].into());
    }

    #[test]
    fn a_member_does_not_bring_in_a_session_that_it_does_not_lead() {
        let marked = Process { environment: Environment::Marked, session: Some(USERS_TERMINAL), ..orphan() };
        assert_eq!(members_among(&[marked]), [50]);
    }
}
