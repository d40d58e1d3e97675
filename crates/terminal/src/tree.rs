//! Finds and ends a program's whole process tree, and nothing else.
//!
//! A process belongs to the tree if it descends from the holder or inherited the holder's variable.
//! `coppice_platform::processes` has the whole rule, with what stands in where those cannot be seen.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

pub(crate) use coppice_platform::processes::adopt_orphans;
use coppice_platform::processes::{self, Clues, Environment, Process};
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

/// Where orphans cannot be adopted, a holder leaves this beside its socket, so that they can be found without it.
#[derive(Serialize, Deserialize)]
struct Trace {
    program: u32,
    /// The folder that the program has to itself, and since when.
    folder: Option<(PathBuf, u64)>,
}

fn trace_file(mark: &Path) -> PathBuf {
    mark.with_extension("tree")
}

fn adopts_orphans() -> bool {
    processes::can_adopt_orphans(coppice_platform::System::CURRENT)
}

pub(crate) fn leave_trace(mark: &Path, program: u32, folder: Option<&Path>) -> io::Result<()> {
    if adopts_orphans() { Ok(()) } else { write_trace(mark, program, folder) }
}

fn write_trace(mark: &Path, program: u32, folder: Option<&Path>) -> io::Result<()> {
    let now = SystemTime::UNIX_EPOCH.elapsed().map_err(io::Error::other)?.as_secs();
    // Start times are in whole seconds, and the program is running already.
    let folder = folder.map(Path::canonicalize).transpose()?.map(|folder| (folder, now - 1));
    std::fs::write(trace_file(mark), serde_json::to_vec(&Trace { program, folder })?)
}

pub(crate) fn remove_trace(mark: &Path) {
    // Usually there is none.
    let _ = std::fs::remove_file(trace_file(mark));
}

/// With orphans adopted, having no child proves that no descendant is left.
pub(crate) fn is_surely_empty() -> bool {
    use rustix::process::{WaitId, WaitIdOptions, waitid};
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    adopts_orphans() && matches!(waitid(WaitId::All, peek), Err(rustix::io::Errno::CHILD))
}

/// Ends the processes whose holder variable is `mark`, those below `root`, and their descendants.
pub fn end(mark: &Path, root: Option<u32>) -> io::Result<Ended> {
    let mut clues = Clues { root, ..Clues::default() };
    let trace = std::fs::read(trace_file(mark)).ok();
    if let Some(trace) = trace.and_then(|json| serde_json::from_slice::<Trace>(&json).ok()) {
        clues.folder = trace.folder;
        // Once the holder has gone, the program's id may have been given to another.
        clues.known.extend(root.map(|_| trace.program));
    }
    let ended = end_members(crate::HOLDER_VARIABLE, mark, clues)?;
    if root.is_none() {
        remove_trace(mark);
    }
    Ok(ended)
}

/// Ends a process and its descendants.
pub fn end_below(root: u32) -> io::Result<Ended> {
    end_marked(crate::HOLDER_VARIABLE, Path::new(&format!("process-{root}")), Some(root))
}

/// As [`end`], for any variable.
pub fn end_marked(variable: &str, mark: &Path, root: Option<u32>) -> io::Result<Ended> {
    end_members(variable, mark, Clues { root, ..Clues::default() })
}

fn end_members(variable: &str, mark: &Path, mut clues: Clues) -> io::Result<Ended> {
    clues.own = std::process::id();
    let mut marker = OsString::from(format!("{variable}="));
    marker.push(mark);
    let mut seen = HashSet::new();
    let mut alive = members(&marker, &mut clues)?;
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
            alive = members(&marker, &mut clues)?;
        }
    }
    Ok(Ended { ended: seen.difference(&alive).count() as u32, survivors: alive.into_iter().collect() })
}

fn members(marker: &OsString, clues: &mut Clues) -> io::Result<HashSet<u32>> {
    let mut system = System::new().map_err(io::Error::other)?;
    let mut wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    if clues.folder.is_some() {
        wanted = wanted.with_cwd(UpdateKind::Always);
    }
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let living = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
    Ok(clues.look(&living.map(|process| describe(process, marker)).collect::<Vec<_>>()))
}

fn describe(process: &sysinfo::Process, marker: &OsString) -> Process {
    let pid = process.pid().as_u32();
    Process {
        pid,
        parent: process.parent().map(sysinfo::Pid::as_u32),
        group: processes::group_of(pid),
        session: process.session_id().map(sysinfo::Pid::as_u32),
        name: process.name().to_string_lossy().into_owned(),
        environment: match process.environ() {
            [] => Environment::Hidden,
            variables if variables.contains(marker) => Environment::Marked,
            _ => Environment::Unmarked,
        },
        cwd: process.cwd().map(Path::to_owned),
        started: process.start_time(),
    }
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

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    use super::*;

    /// With no environment and no holder to adopt it, it is as hard to see as one of Apple's programs on a Mac.
    #[test]
    fn an_orphan_with_no_environment_is_ended_through_the_trace() {
        let folder = tempfile::tempdir().unwrap();
        let mark = folder.path().join("holder.sock");
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "/usr/bin/env -i /bin/sh -c 'echo $$; exec /bin/sleep 60' &"]);
        let mut program = shell.env_clear().process_group(0).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(program.stdout.take().unwrap()).lines();
        output.next().unwrap().unwrap();
        program.wait().unwrap();

        let holder = Some(program.id() + 10_000_000);
        assert_eq!(end(&mark, holder).unwrap(), Ended::default());
        write_trace(&mark, program.id(), None).unwrap();
        assert_eq!(end(&mark, holder).unwrap(), Ended { ended: 1, survivors: Vec::new() });
        assert!(output.next().is_none());
    }
}
