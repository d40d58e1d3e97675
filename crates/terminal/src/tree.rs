//! Finds and ends a program's whole process tree, and nothing else. All code that differs
//! between Linux and macOS is here.
//!
//! A process belongs to the tree if it descends from the holder or inherited the holder's
//! variable. On Linux the holder adopts orphans, so leaving the session hides nothing.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use serde::{Deserialize, Serialize};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// How long a process has to clean up after SIGTERM, and then to vanish after SIGKILL.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ended {
    pub ended: u32,
    pub survivors: Vec<u32>,
}

pub(crate) fn adopt_orphans(adopt: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(adopt.then(rustix::process::getpid));
    #[cfg(not(target_os = "linux"))]
    let _ = adopt;
}

/// With orphans adopted, having no child proves that no descendant is left.
pub(crate) fn is_surely_empty() -> bool {
    use rustix::process::{WaitId, WaitIdOptions, waitid};
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    cfg!(target_os = "linux") && matches!(waitid(WaitId::All, peek), Err(rustix::io::Errno::CHILD))
}

/// Ends the processes whose holder variable is `mark`, those below `root`, and their descendants.
pub fn end(mark: &Path, root: Option<u32>) -> io::Result<Ended> {
    end_marked(crate::HOLDER_VARIABLE, mark, root)
}

/// Ends a process and its descendants.
pub fn end_below(root: u32) -> io::Result<Ended> {
    end(Path::new(&format!("process-{root}")), Some(root))
}

/// As [`end`], for any variable.
pub fn end_marked(variable: &str, mark: &Path, root: Option<u32>) -> io::Result<Ended> {
    let mut marker = OsString::from(format!("{variable}="));
    marker.push(mark);
    let mut seen = HashSet::new();
    let mut alive = members(&marker, root)?;
    for signal in [Signal::TERM, Signal::KILL] {
        let deadline = Instant::now() + GRACE;
        let mut signalled = HashSet::new();
        let mut pause = Duration::from_millis(2);
        // No portable event announces the end of a process that is not a child, so look again.
        while !alive.is_empty() && Instant::now() < deadline {
            for pid in alive
                .iter()
                .filter(|pid| signalled.insert(**pid))
                .filter_map(|pid| Pid::from_raw(*pid as i32))
            {
                let _ = rustix::process::kill_process(pid, signal);
                // A hang-up ends an interactive shell, which ignores SIGTERM.
                if signal == Signal::TERM {
                    let _ = rustix::process::kill_process(pid, Signal::HUP);
                    let _ = rustix::process::kill_process(pid, Signal::CONT);
                }
            }
            seen.extend(alive);
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(100));
            alive = members(&marker, root)?;
        }
    }
    Ok(Ended { ended: seen.difference(&alive).count() as u32, survivors: alive.into_iter().collect() })
}

fn members(marker: &OsString, root: Option<u32>) -> io::Result<HashSet<u32>> {
    let mut system = System::new().map_err(io::Error::other)?;
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let belongs = |process| {
        let parent = |process: &&sysinfo::Process| system.process(process.parent()?);
        std::iter::successors(Some(process), parent)
            .take(1000)
            .any(|ancestor| Some(ancestor.pid().as_u32()) == root || ancestor.environ().contains(marker))
    };
    let living = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
    let pids = living.filter(|process| belongs(process)).map(|process| process.pid().as_u32());
    Ok(pids.filter(|pid| *pid != std::process::id()).collect())
}

/// Whether the process, or one above it, was started with an environment that satisfies `test`.
pub fn descends_from(pid: u32, test: impl Fn(&[OsString]) -> bool) -> bool {
    let Ok(mut system) = System::new() else { return false };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let mut next = Some(sysinfo::Pid::from_u32(pid));
    while let Some(pid) = next.filter(|pid| system.process(*pid).is_none()) {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        let Some(process) = system.process(pid) else { break };
        if test(process.environ()) {
            return true;
        }
        next = process.parent();
    }
    false
}

/// A git that is at work in `folder`, or below it. The helpers that editors keep running take no lock.
pub fn git_working_in(folder: &Path) -> io::Result<Option<u32>> {
    let folder = folder.canonicalize()?;
    let mut system = System::new().map_err(io::Error::other)?;
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cwd(UpdateKind::Always)
        .with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let is_helper = |word: &OsString| word == "fsmonitor--daemon" || word == "cat-file";
    let is_at_work = |process: &&sysinfo::Process| {
        process.name() == "git"
            && process.cwd().is_some_and(|cwd| cwd.starts_with(&folder))
            && !process.cmd().iter().any(is_helper)
    };
    Ok(system.processes().values().find(is_at_work).map(|process| process.pid().as_u32()))
}
