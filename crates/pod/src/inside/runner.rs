//! The first process of the program's container. It starts a holder for each job that the keeper gives it.

use std::io;
use std::path::Path;
use std::process::Stdio;

use coppice_terminal::{Record, tree};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::process::{Child, Command};
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::RUNNER_SOCKET;
use crate::frames;
use crate::wire::{Ending, Job};

/// Returns when the pod is shut down.
pub async fn run() -> io::Result<()> {
    let mut shutdown = signal(SignalKind::terminate())?;
    std::fs::create_dir_all("/coppice/bin")?;
    std::os::unix::fs::symlink(std::env::current_exe()?, "/coppice/bin/coppice")?;
    let listener = UnixListener::bind(RUNNER_SOCKET)?;
    loop {
        let mut keeper = tokio::select! {
            accepted = listener.accept() => accepted?.0,
            _ = shutdown.recv() => return Ok(()),
        };
        if matches!(perform(&mut keeper, &mut shutdown).await?, Ending::Evicted) {
            return Ok(());
        }
    }
}

/// Tells the keeper when the holder listens, and then how the job has ended.
async fn perform(keeper: &mut UnixStream, shutdown: &mut Signal) -> io::Result<Ending> {
    let Job { mut spec, defaults, programs } = frames::receive(keeper).await?;
    let unset = defaults.into_iter().filter(|(name, _)| std::env::var_os(name).is_none());
    spec.env.splice(..0, unset);
    for word in spec.argv.iter_mut().filter(|word| programs.contains(word) && !Path::new(word).exists()) {
        *word = word.rsplit('/').next().unwrap_or_default().to_owned();
    }
    let kills_before = memory_kills();
    let mut holder = hold(&serde_json::to_vec(&spec)?).await?;
    frames::send(keeper, &()).await?;
    let is_evicted = tokio::select! {
        status = holder.wait() => status.map(|_| false)?,
        _ = shutdown.recv() => true,
    };
    // A program may have finished just as its pod was told to go.
    let end = Record::at(spec.folder.clone()).end();
    // Nothing may write while the last of the work is fetched.
    tokio::task::spawn_blocking(move || tree::end(&spec.socket, None)).await??;
    let ending = match end {
        None if is_evicted => Ending::Evicted,
        end => Ending::Finished { end, is_out_of_memory: memory_kills() > kills_before },
    };
    frames::send(keeper, &ending).await?;
    Ok(if is_evicted { Ending::Evicted } else { ending })
}

async fn hold(spec: &[u8]) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut holder = command.arg("hold").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    if let (Some(mut input), Some(mut output)) = (holder.stdin.take(), holder.stdout.take()) {
        input.write_all(spec).await?;
        drop(input);
        // The holder closes its output once it is listening.
        output.read_to_end(&mut Vec::new()).await?;
    }
    Ok(holder)
}

/// How many of this container's processes the kernel has killed for memory, under either version of cgroups.
fn memory_kills() -> u64 {
    let count = |file: &str| {
        let counts = std::fs::read_to_string(file).ok()?;
        counts.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
    };
    ["/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"]
        .into_iter()
        .find_map(count)
        .unwrap_or(0)
}
