//! The holder process. It uses plain threads and no runtime, to stay small.
//!
//! One thread reads the PTY, one writes it, one accepts connections, one notices silence, one
//! tidies, and the first waits for the program to end.

mod connection;
mod input;
mod session;

use std::io::{self, Read};
use std::os::unix::net::UnixListener;
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use portable_pty::{CommandBuilder, PtyPair, native_pty_system};
use rustix::process::{WaitOptions, wait};

use self::session::{Session, Shared, pty_size};
use crate::protocol::{Size, Spec};
use crate::{Record, Signal, tree};

/// How long the last output, and viewers' last frames, may take once the program has ended.
const LINGER: Duration = Duration::from_secs(2);

/// Runs the program to its end. `ready` is called once the socket answers.
pub fn run(spec: Spec, ready: impl FnOnce()) -> io::Result<()> {
    let record = Record::at(spec.folder.clone());
    let Some(mut spool) = record.claim()? else { return Ok(()) };
    tree::adopt_orphans(true);
    let (listeners, pty, child) = match start(&spec) {
        Ok(started) => started,
        Err(cause) => {
            spec.remove_sockets();
            return spool.append(&Signal::NotStarted { cause: cause.to_string() });
        }
    };
    // Without it, only orphans that can be known in no other way are missed.
    let _ = tree::leave_trace(&spec.socket, child, (!spec.shares_cwd).then_some(&spec.cwd));
    let reader = pty.master.try_clone_reader().map_err(io::Error::other)?;
    let writer = pty.master.take_writer().map_err(io::Error::other)?;
    drop(pty.slave);
    let (jobs, queue) = mpsc::sync_channel(64);
    let shared = Arc::new(Shared::new(Session::new(&spec, spool, pty.master)?, spec, jobs));

    let (drained, all_read) = mpsc::channel::<()>();
    spawn(&shared, move |shared| {
        read(shared, reader);
        drop(drained);
    });
    spawn(&shared, move |shared| input::write(shared, writer, queue));
    spawn(&shared, |shared| shared.notice_silence());
    spawn(&shared, |shared| shared.tidy());
    for (listener, is_guest) in listeners.into_iter().zip([false, true]) {
        spawn(&shared, move |shared| {
            for stream in listener.incoming().flatten() {
                spawn(shared, move |shared| drop(connection::serve(shared, stream, is_guest)));
            }
        });
    }
    ready();

    let exited = reap_until(child);
    // This also waits for a stop in progress, whose caller is owed its result.
    let _ = shared.end_tree();
    tree::remove_trace(&shared.spec.socket);
    let _ = all_read.recv_timeout(LINGER);
    shared.finish(&record, &exited);
    shared.await_connections(LINGER);
    let was_watched = shared.lock().end_was_seen;
    if !was_watched {
        run_helper(&shared.spec.unwatched);
    }
    Ok(())
}

fn start(spec: &Spec) -> io::Result<(Vec<UnixListener>, PtyPair, u32)> {
    // portable-pty would silently start the program in the home folder instead.
    if !spec.cwd.is_dir() {
        return Err(io::Error::other(format!("the folder {} is missing", spec.cwd.display())));
    }
    spec.remove_sockets();
    let listeners = spec.sockets().map(UnixListener::bind).collect::<io::Result<_>>()?;
    let pty = native_pty_system().openpty(pty_size(Size::INITIAL)).map_err(io::Error::other)?;
    let mut command = CommandBuilder::from_argv(spec.argv.iter().map(Into::into).collect());
    if spec.replaces_env {
        command.env_clear();
    }
    command.cwd(&spec.cwd);
    command.env("PWD", &spec.cwd);
    command.env("TERM", "xterm-256color");
    command.env("COLORTERM", "truecolor");
    spec.env.iter().for_each(|(name, value)| command.env(name, value));
    command.env(crate::HOLDER_VARIABLE, &spec.socket);
    let child = pty.slave.spawn_command(command).map_err(io::Error::other)?;
    let pid = child.process_id().ok_or_else(|| io::Error::other("the program has no process id"))?;
    Ok((listeners, pty, pid))
}

fn spawn(shared: &Arc<Shared>, work: impl FnOnce(&Arc<Shared>) + Send + 'static) {
    let shared = shared.clone();
    thread::spawn(move || work(&shared));
}

fn read(shared: &Shared, mut pty: impl Read) {
    let mut buffer = vec![0; 64 * 1024];
    let mut scanner = crate::scan::Scanner::default();
    loop {
        match pty.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(length) => shared.output(&mut scanner, &buffer[..length]),
        }
    }
}

/// Reaps adopted orphans too, so that none is left a zombie.
fn reap_until(child: u32) -> Signal {
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid.as_raw_nonzero().get() as u32 == child => {
                return Signal::Exited { code: status.exit_status(), signal: status.terminating_signal() };
            }
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(_) => return Signal::Exited { code: None, signal: None },
        }
    }
}

/// Runs one of the spec's own commands, outside the program's tree: what it leaves running is not adopted.
fn run_helper(argv: &[String]) {
    let Some((program, arguments)) = argv.split_first() else { return };
    tree::adopt_orphans(false);
    // An error may only mean that `reap_until` saw it end first.
    let _ = Command::new(program).args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).status();
    tree::adopt_orphans(true);
}
