//! Brings the commits that an agent made in its sandbox back to its branch.
//!
//! The files are what counts, and the host has those already. If the commits cannot be had, the same
//! changes are submitted as one commit, and the private git folder stays in the task's folder.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use super::{Cell, Quarters};
use crate::engine::Engine;
use crate::files;
use crate::store::{Checkout, TaskRow};

const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Serialize, Deserialize)]
struct Ledger {
    start: String,
    objects: Vec<PathBuf>,
    /// A hash of the private reflog, when its commits were last brought back.
    taken: Option<String>,
}

fn save(quarters: &Quarters, ledger: &Ledger) -> Result<()> {
    let json =
        serde_json::to_vec(ledger).map_err(|cause| Error::storage("record a sandbox's start", cause))?;
    files::write(&quarters.folder.join("ledger.json"), json)
}

pub(super) fn begin(quarters: &Quarters, start: String, objects: &[PathBuf]) -> Result<()> {
    save(quarters, &Ledger { start, objects: objects.into(), taken: None })
}

/// Does nothing for a task with no sandbox, or with no new commit.
pub async fn bring_back(engine: &Engine, task: &TaskRow) -> Result<()> {
    // A report and an exit may both ask at once.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
    let Some(sandbox) = task.part.confinement().filter(|_| task.checkout == Checkout::Ready) else {
        return Ok(());
    };
    let (quarters, _turn) = (Quarters::of(engine, task, &task.run.to_string()), ONE_AT_A_TIME.lock().await);
    let ledger = std::fs::read(quarters.folder.join("ledger.json"))
        .ok()
        .and_then(|json| serde_json::from_slice::<Ledger>(&json).ok());
    let reflog = files::open_within(&quarters.folder.join("git"), Path::new("logs/HEAD"));
    let taken = reflog
        .and_then(|file| files::take(file, "a reflog").ok())
        .map(|log| format!("{:x}", Sha256::digest(log)));
    let Some(ledger) = ledger.filter(|ledger| taken.is_some() && ledger.taken != taken) else {
        return Ok(());
    };

    let (bundle, worktree) = (quarters.folder.join("commits.bundle"), task.tree());
    if export(task, sandbox, &quarters, &ledger, &bundle).await.is_some() {
        let file = bundle.clone();
        if let Err(error) = engine.git(move || worktree.take_bundle(&file)).await {
            crate::log::line(format_args!("The commits of {} stay in its sandbox: {error}", task.id));
        }
    }
    let _ = std::fs::remove_file(bundle);
    save(&quarters, &Ledger { taken, ..ledger })
}

/// It is git inside a sandbox that reads the private folder.
async fn export(
    task: &TaskRow,
    sandbox: &Sandbox,
    quarters: &Quarters,
    ledger: &Ledger,
    bundle: &Path,
) -> Option<()> {
    let bare = Sandbox { network: Some(false), gpu: None, ..sandbox.clone() };
    let (cwd, name) = (task.tree().path, format!("{}-{}", quarters.name, crate::engine::random_id(4)));
    let mut mounts = quarters.checkout(&cwd, &ledger.objects);
    mounts.iter_mut().for_each(|mount| mount.is_writable = false);
    // It ends by itself, since ending a container's client would not end the container.
    let script = format!("exec timeout -s KILL 100 git bundle create --quiet - HEAD ^{}", ledger.start);
    let cell = Cell { sandbox: &bare, name, mounts, cwd: &cwd, has_terminal: false, is_kept: false };
    let argv = super::command(cell, task.search_path.as_deref(), vec!["-c".into(), script]).ok()?;
    let mut command = tokio::process::Command::new(&argv[0]);
    command
        .args(&argv[1..])
        .current_dir(&quarters.folder)
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let status =
        tokio::time::timeout(PATIENCE, command.stdout(std::fs::File::create(bundle).ok()?).status()).await;
    status.ok()?.ok()?.success().then_some(())
}
