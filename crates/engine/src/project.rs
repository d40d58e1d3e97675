//! A project's settings: the user's own in `config.toml`, over the repository's in `.coppice/`.
//!
//! The repository's are read from the target's tip, never from a task's branch, and its commands
//! count only once the user has trusted exactly those commands. A task keeps the settings that it
//! was created with.

use std::path::Path;

use coppice_api::{ProjectSettings, TrustState};
use coppice_core::{Error, ErrorCode, Result};
use sha2::{Digest, Sha256};

use crate::config::{self, Config};
use crate::engine::Engine;
use crate::store::ProjectRow;

const FILE: &str = ".coppice/project.toml";

pub struct Layers {
    pub own: ProjectSettings,
    pub repository: ProjectSettings,
    pub trust: Option<TrustState>,
}

impl Layers {
    pub async fn read(engine: &Engine, config: &Config, project: &ProjectRow, tip: &str) -> Result<Self> {
        let is_this = |(path, _): &(&String, _)| {
            Path::new(path).canonicalize().is_ok_and(|path| path == Path::new(&project.path))
        };
        let own = config.projects.iter().find(is_this).map(|(_, own)| own.clone()).unwrap_or_default();
        let (repo, tip) = (project.repo(), tip.to_owned());
        let file = engine.git(move || repo.file(&tip, FILE)).await?;
        let repository: ProjectSettings =
            file.map_or(Ok(Default::default()), |bytes| config::parse(FILE, &bytes))?;

        let mut trust = None;
        if repository.setup.is_some() || repository.check.is_some() {
            let commands = serde_json::json!([repository.setup, repository.check]).to_string();
            let fingerprint = format!("{:x}", Sha256::digest(commands));
            trust = Some(TrustState {
                trusted: engine.store.read().await?.trust(&project.id, &fingerprint).await?,
                fingerprint,
            });
        }
        Ok(Self { own, repository, trust })
    }

    /// `check` is the one that was asked for with the task, which outranks both layers.
    pub fn resolve(self, check: Option<String>) -> Result<ProjectSettings> {
        let Self { own, mut repository, trust } = self;
        let check = check.or(own.check);
        repository.setup = repository.setup.filter(|_| own.setup.is_none());
        repository.check = repository.check.filter(|_| check.is_none());
        let wanted = [("setup", &repository.setup), ("check", &repository.check)];
        let wanted: String = wanted
            .iter()
            .filter_map(|(name, command)| Some(format!("\n  {name}: {}", command.as_ref()?)))
            .collect();
        match trust.and_then(|trust| trust.trusted) {
            Some(true) => {}
            None if !wanted.is_empty() => {
                let hint = "The human can run `coppice trust` to allow that, or `coppice trust --ignore` to go on without.";
                return Err(Error::new(
                    ErrorCode::Untrusted,
                    format!("This repository's {FILE} asks to run commands on your machine:{wanted}"),
                    hint,
                ));
            }
            _ => (repository.setup, repository.check) = (None, None),
        }
        // An empty command switches off the one beneath it.
        let command = |command: Option<String>| command.filter(|command| !command.trim().is_empty());
        Ok(ProjectSettings {
            setup: command(own.setup.or(repository.setup)),
            check: command(check.or(repository.check)),
            land: own.land.or(repository.land),
            remote: own.remote.or(repository
                .remote
                .filter(|remote| remote.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)))),
            mark_done: own.mark_done.or(repository.mark_done),
        })
    }
}
