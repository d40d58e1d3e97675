//! Runs the setup command. If it is known what that reads, it runs once for each version of those inputs, and
//! every other worktree gets a clone of what it made.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use coppice_core::sandbox::Sandbox;
use coppice_core::{Occasion, ProjectId, Result, install};
use coppice_git::Worktree;
use coppice_git::files::fingerprint;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::cloning::{self, Listing};
use crate::engine::Engine;
use crate::environment::side_folder;
use crate::jobs::command::{self, Command, Ran};
use crate::jobs::{self, Job};
use crate::support::{OrWarn, files};

/// How many results are kept for each project.
const KEPT: usize = 3;
/// It holds `null` for a result that cannot be cloned. Its time says when it was last used.
const LISTING: &str = "listing.json";
/// The starts of the names of variables that change what a package manager installs, in lower case.
const DECIDING_VARIABLES: [&str; 8] =
    ["path", "node_", "npm_config_", "pnpm_", "yarn_", "bun_", "uv_", "pip_"];

pub fn folder(engine: &Engine, project: &ProjectId) -> PathBuf {
    engine.home.data().join("installs").join(&project.0)
}

/// `copied` came from the user's checkout. Returns the run, if it failed.
pub async fn set_up(
    job: &Job<'_>,
    worktree: &Worktree,
    setup: &str,
    occasion: Occasion,
    copied: &[String],
) -> Result<Option<Ran>> {
    let run = async || {
        let command = Command { text: setup, within: None, occasion, is_setup: true };
        Ok(Some(Box::pin(command::run(job, command, worktree)).await?).filter(|ran| !ran.result.passed))
    };
    let Some(key) = key(job, worktree, setup, copied).await? else { return run().await };
    let place = folder(job.engine, &job.project.id).join(key);
    let first = tokio::select! {
        first = job.engine.installs.of(place.clone()).lock_owned() => first,
        () = job.control.stopped() => return Err(jobs::stopped()),
    };
    if let Ok(stored) = fs::read(place.join(LISTING)) {
        let reading = first.clone().read_owned().await;
        drop(first);
        let own = (place.clone(), worktree.path.clone());
        let clone = move || {
            let _reading = reading;
            let (place, worktree) = own;
            fs::File::open(place.join(LISTING))?.set_modified(SystemTime::now())?;
            let listing: Option<Listing> = serde_json::from_slice(&stored)?;
            listing.map(|listing| cloning::clone_into(&listing, &place.join("files"), &worktree)).transpose()
        };
        match job.engine.blocking(clone).await?.or_warn("clone what setup made") {
            Some(Some(())) => return Ok(None),
            Some(None) => {}
            None => files::discard(&place.join(LISTING)),
        }
        return run().await;
    }

    let side = side_folder(&job.engine.home, &worktree.path);
    // The overlay of the user's Python environment is made before setup, and is not its doing.
    job.variables(&worktree.path).await?;
    let before = survey(job, worktree, &side).await?;
    if let Some(failure) = run().await? {
        return Ok(Some(failure));
    }
    let after = survey(job, worktree, &side).await?;
    let is_clonable = after.side == before.side && after.edited == before.edited;
    let made = after.untracked.into_iter().filter(|(path, stamp)| before.untracked.get(path) != Some(stamp));
    let made: Vec<_> = made.map(|(path, _)| PathBuf::from(path)).collect();
    let own = (place.clone(), worktree.path.clone());
    let keep = move || {
        let (place, worktree) = own;
        files::discard(&place);
        fs::create_dir_all(&place)?;
        let listing = if is_clonable { cloning::keep(&worktree, made, &place.join("files"))? } else { None };
        fs::write(place.join("listing.new"), serde_json::to_vec(&listing)?)?;
        fs::rename(place.join("listing.new"), place.join(LISTING))
    };
    if job.engine.blocking(keep).await?.or_warn("keep what setup made").is_none() {
        files::discard(&place);
    }
    drop(first);
    prune(job.engine, &job.project.id, KEPT).await.map(|()| None)
}

/// Deletes all but the `kept` most recently used, and leaves any that is in use.
pub async fn prune(engine: &Engine, project: &ProjectId, kept: usize) -> Result<()> {
    let mut places: Vec<_> = folder(engine, project)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    places.sort_by_cached_key(|place| {
        std::cmp::Reverse(place.join(LISTING).metadata().and_then(|found| found.modified()).ok())
    });
    for place in places.into_iter().skip(kept) {
        let Ok(unused) = engine.installs.of(place.clone()).try_lock_owned() else { continue };
        if unused.try_write().is_ok() {
            engine
                .blocking(move || [place.join(LISTING), place].iter().for_each(|path| files::discard(path)))
                .await?;
        }
    }
    Ok(())
}

type Stamp = (Option<(i64, i64)>, usize);

/// What setup could change.
struct Survey {
    untracked: HashMap<String, Stamp>,
    edited: Vec<(String, Option<String>)>,
    side: Stamp,
}

async fn survey(job: &Job<'_>, worktree: &Worktree, side: &Path) -> Result<Survey> {
    let worktree = worktree.clone();
    let side = side.to_owned();
    job.git(move || {
        let (untracked, edited) = worktree.untracked_and_edited()?;
        let outputs =
            side.read_dir().into_iter().flatten().flatten().filter(|entry| entry.file_name() != "tmp");
        let stamps: Vec<_> = outputs.map(|entry| cloning::stamp(&entry.path())).collect();
        Ok(Survey {
            untracked: untracked
                .into_iter()
                .map(|path| (path.clone(), cloning::stamp(&worktree.path.join(path))))
                .collect(),
            edited: edited
                .into_iter()
                .map(|path| (path.clone(), fingerprint(&worktree.path.join(path))))
                .collect(),
            side: stamps.into_iter().fold((None, 0), |all, one| (all.0.max(one.0), all.1 + one.1)),
        })
    })
    .await
}

/// Names all that setup reads. `None` if that is not known.
async fn key(job: &Job<'_>, worktree: &Worktree, setup: &str, copied: &[String]) -> Result<Option<String>> {
    let named = job.task.settings.setup_inputs.clone().filter(|patterns| !patterns.is_empty());
    if named.is_none() && !install::is_known(setup) {
        return Ok(None);
    }
    let mut variables = job.environment.variables.clone();
    variables.retain(|name, _| DECIDING_VARIABLES.iter().any(|start| name.to_lowercase().starts_with(start)));
    let find = |name: &str| which::which_in(name, job.environment.get("PATH"), "/").ok()?.canonicalize().ok();
    let programs = ["node", "python3", setup.split_whitespace().next().unwrap_or_default()].map(find);
    let programs = programs
        .map(|program| program.map(|path| (path.metadata().and_then(|found| found.modified()).ok(), path)));
    let own_settings =
        job.environment.get("HOME").and_then(|home| fingerprint(&Path::new(home).join(".npmrc")));
    let limits = job.task.composition.confinement().map(Sandbox::limits);
    let how = json!([setup, named, variables, programs, own_settings, limits]);

    let worktree = worktree.clone();
    let setup = setup.to_owned();
    let copied = copied.to_vec();
    job.git(move || {
        let inputs = match named {
            // With a mistyped pattern, a change to what it meant would go unnoticed.
            Some(patterns) => {
                let matches =
                    patterns.iter().map(|pattern| worktree.tracked_matching(std::slice::from_ref(pattern)));
                let matches = matches.collect::<coppice_git::Result<Vec<_>>>()?;
                matches.iter().all(|paths| !paths.is_empty()).then(|| matches.concat())
            }
            None => {
                let manifest = |path: &str| {
                    let bytes = files::take(files::open_within(&worktree.path, path.as_ref())?, path).ok()?;
                    serde_json::from_str(&coppice_core::text::decode(&bytes).ok()?).ok()
                };
                install::inputs(&setup, &worktree.tracked()?, manifest)
                    .map(|paths| paths.into_iter().map(str::to_owned).collect())
            }
        };
        let Some(inputs) = inputs else { return Ok(None) };
        // Settings such as `.env` and `.npmrc` count by their content. Of a copied `node_modules`, the names will do.
        let is_settings = |path: &&String| {
            !path.contains("node_modules/")
                && path.rsplit('/').next().is_some_and(|name| name.starts_with('.'))
        };
        let read = inputs.iter().chain(copied.iter().filter(is_settings));
        let contents: Vec<_> = read.map(|path| (path, fingerprint(&worktree.path.join(path)))).collect();
        Ok(Some(format!(
            "{:.32}",
            format!("{:x}", Sha256::digest(json!([how, contents, copied]).to_string()))
        )))
    })
    .await
}
