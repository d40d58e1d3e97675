//! Brings the commits that an agent made in its sandbox back to its branch.
//!
//! The files are what counts, and the host has those already. If the commits cannot be had, the same
//! changes are submitted as one commit, and the private git folder stays in the task's folder.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use super::{Confined, SandboxFolder};
use crate::engine::Engine;
use crate::store::{Checkout, TaskRow};
use crate::support::files;

const BUNDLE: &str = "commits.bundle";
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Serialize, Deserialize)]
struct CommitRecord {
    start: String,
    objects: Vec<PathBuf>,
    /// A hash of the private reflog or of a pod's bundle, when its commits were last brought back.
    taken: Option<String>,
}

fn save(own_folder: &SandboxFolder, record: &CommitRecord) -> Result<()> {
    let json =
        serde_json::to_vec(record).map_err(|cause| Error::storage("record a sandbox's start", cause))?;
    files::write(&own_folder.folder.join("ledger.json"), json)
}

pub(super) fn begin(own_folder: &SandboxFolder, start: String, objects: &[PathBuf]) -> Result<()> {
    save(own_folder, &CommitRecord { start, objects: objects.into(), taken: None })
}

/// Does nothing for a task with no sandbox, or with no new commit.
pub async fn bring_back(engine: &Engine, task: &TaskRow) -> Result<()> {
    // A report and an exit may both ask at once.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
    let Some(sandbox) = task.composition.confinement().filter(|_| task.workspace.checkout == Checkout::Ready)
    else {
        return Ok(());
    };
    let own_folder = SandboxFolder::of(engine, task, &task.run.number.to_string());
    engine.pods.checkpoint(&task.id.0).await;
    let _turn = ONE_AT_A_TIME.lock().await;
    let record = std::fs::read(own_folder.folder.join("ledger.json"))
        .ok()
        .and_then(|json| serde_json::from_slice::<CommitRecord>(&json).ok());
    // A pod sends a bundle of its own with each checkpoint.
    let sign = if sandbox.is_pod() { BUNDLE } else { "logs/HEAD" };
    let open_sign = || files::open_within(&own_folder.folder.join("git"), Path::new(sign));
    let taken = open_sign().and_then(|mut file| {
        let mut hash = Sha256::new();
        std::io::copy(&mut file, &mut hash).ok().map(|_| format!("{:x}", hash.finalize()))
    });
    let Some(record) = record.filter(|record| taken.is_some() && record.taken != taken) else {
        return Ok(());
    };

    let bundle = own_folder.folder.join(BUNDLE);
    let worktree = task.tree();
    let exported = match sandbox.is_pod() {
        true => open_sign()
            .and_then(|mut sent| std::io::copy(&mut sent, &mut File::create(&bundle).ok()?).map(drop).ok()),
        false => export(task, sandbox, &own_folder, &record, &bundle).await,
    };
    if exported.is_some() {
        let file = bundle.clone();
        if let Err(error) = engine.git(move || worktree.take_bundle(&file)).await {
            tracing::warn!("The commits of {} stay in its sandbox: {error}", task.id);
        }
    }
    files::discard(&bundle);
    save(&own_folder, &CommitRecord { taken, ..record })
}

/// It is git inside a sandbox that reads the private folder.
async fn export(
    task: &TaskRow,
    sandbox: &Sandbox,
    own_folder: &SandboxFolder,
    record: &CommitRecord,
    bundle: &Path,
) -> Option<()> {
    let bare = Sandbox { network: Some(false), gpu: None, ..sandbox.clone() };
    let cwd = task.tree().path;
    let name = format!("{}-{}", own_folder.name, crate::support::random_id(4));
    let mut mounts = own_folder.checkout(&cwd, &record.objects);
    mounts.iter_mut().for_each(|mount| mount.is_writable = false);
    let git = match sandbox.is_seatbelt() {
        true => format!(
            "git --git-dir={}",
            coppice_git::files::quote(&own_folder.folder.join("git").to_string_lossy())
        ),
        // It ends by itself, since ending a container's client would not end the container.
        false => "timeout -s KILL 100 git".into(),
    };
    let script = format!("exec {git} bundle create --quiet - HEAD ^{}", record.start);
    let confined = Confined { sandbox: &bare, name, mounts, cwd: &cwd, has_terminal: false, is_kept: false };
    let argv = super::command(confined, task.search_path.as_deref(), vec!["-c".into(), script]).await.ok()?;
    let mut command = tokio::process::Command::new(&argv[0]);
    command
        .args(&argv[1..])
        .current_dir(&own_folder.folder)
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let status = tokio::time::timeout(PATIENCE, command.stdout(File::create(bundle).ok()?).status()).await;
    status.ok()?.ok()?.success().then_some(())
}
