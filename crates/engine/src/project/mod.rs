//! A project's settings: the user's own in `config.toml`, over the repository's in `.coppice/`.
//!
//! The repository's are read from the target's tip, never from a task's branch, and its commands
//! count only once the user has trusted exactly those commands. A task takes the settings as they
//! are when it starts or is retried.

pub mod library;
pub mod refresh;
pub mod relocate;

use std::path::Path;

use coppice_api::{ProjectSettings, TrustState};
use coppice_core::{Error, ErrorCode, Result, template};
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
        let own = own_settings(config, project);
        let repo = project.repo();
        let tip = tip.to_owned();
        let file = engine.git(move || repo.file(&tip, FILE)).await?;
        let repository: ProjectSettings =
            file.map_or(Ok(Default::default()), |bytes| config::parse(FILE, &bytes))?;

        let trust = trust_in(engine, project, commands(&repository)).await?;
        Ok(Self { own, repository, trust })
    }

    /// `check` is the one that was asked for with the task, which outranks both layers.
    pub fn resolve(self, check: Option<String>) -> Result<ProjectSettings> {
        let Self { own, mut repository, trust } = self;
        let check = check.or(own.check);
        repository.setup = repository.setup.filter(|_| own.setup.is_none());
        repository.check = repository.check.filter(|_| check.is_none());
        repository.test = repository.test.filter(|_| own.test.is_none());
        repository.build = repository.build.filter(|_| own.build.is_none());
        repository.run = repository.run.filter(|_| own.run.is_none());
        repository.agent = repository.agent.filter(|_| own.agent.is_none());
        repository.second_opinion = repository.second_opinion.filter(|_| own.second_opinion.is_none());
        repository.checks.retain(|name, _| !own.checks.contains_key(name));
        let wanted: String = commands(&repository).iter().map(|line| format!("\n  {line}")).collect();
        match trust.and_then(|trust| trust.trusted) {
            Some(true) => {}
            None if !wanted.is_empty() => {
                let hint = "`coppice trust` allows that, and `coppice trust --ignore` goes on without. No agent can run either.";
                return Err(Error::new(
                    ErrorCode::Untrusted,
                    format!("This repository's {FILE} asks to run commands on your machine:{wanted}"),
                    hint,
                ));
            }
            _ => {
                repository = ProjectSettings {
                    setup: None,
                    check: None,
                    test: None,
                    build: None,
                    run: None,
                    agent: None,
                    second_opinion: None,
                    checks: Default::default(),
                    writable: None,
                    ..repository
                }
            }
        }
        let is_repositorys_setup = own.setup.is_none();
        // An empty command switches off the one beneath it.
        let command = |command: Option<String>| command.filter(|command| !command.trim().is_empty());
        Ok(ProjectSettings {
            setup: command(own.setup.or(repository.setup)),
            check: command(check.or(repository.check)),
            test: command(own.test.or(repository.test)),
            build: command(own.build.or(repository.build)),
            run: command(own.run.or(repository.run)),
            test_paths: own.test_paths.or(repository.test_paths),
            require_evidence: own.require_evidence.or(repository.require_evidence),
            agent: command(own.agent.or(repository.agent)),
            max_parallel: own.max_parallel.or(repository.max_parallel),
            instruction: command(own.instruction.or(repository.instruction)),
            interview: own.interview.or(repository.interview),
            second_opinion: command(own.second_opinion.or(repository.second_opinion)),
            second_opinion_sends_back: own.second_opinion_sends_back.or(repository.second_opinion_sends_back),
            checks: repository.checks.into_iter().chain(own.checks).collect(),
            // They describe one command, so they come from the layer that it does.
            setup_inputs: own.setup_inputs.or(repository.setup_inputs.filter(|_| is_repositorys_setup)),
            check_each_commit: own.check_each_commit.or(repository.check_each_commit),
            land: own.land.or(repository.land),
            remote: own.remote.or(repository
                .remote
                .filter(|remote| remote.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)))),
            forge: own.forge.or(repository.forge),
            draft: own.draft.or(repository.draft),
            auto_merge: own.auto_merge,
            mark_done: own.mark_done.or(repository.mark_done),
            // The user's own are read at each use.
            writable: repository.writable,
            unconfined: None,
        })
    }
}

/// The project's instruction for a plan, or else the default for what `tip` has.
pub async fn instruction(
    engine: &Engine,
    project: &ProjectRow,
    settings: &ProjectSettings,
    tip: &str,
) -> Result<String> {
    if let Some(instruction) = &settings.instruction {
        return Ok(instruction.clone());
    }
    let repo = project.repo();
    let tip = tip.to_owned();
    Ok(template::default_for(&engine.git(move || repo.names_in(&tip, "")).await?.unwrap_or_default()))
}

/// The user's own settings for a project.
pub fn own_settings(config: &Config, project: &ProjectRow) -> ProjectSettings {
    if let Some(own) = config.projects.get(&project.path) {
        return own.clone();
    }
    // In a bare repository, settings may be filed under any of the user's worktrees.
    let places = if project.path == project.common { project.repo().linked_worktrees() } else { Vec::new() };
    let is_this = |(path, _): &(&String, _)| {
        let real = Path::new(path).canonicalize().unwrap_or_else(|_| path.into());
        real == Path::new(&project.path) || places.contains(&real)
    };
    config.projects.iter().find(is_this).map(|(_, own)| own.clone()).unwrap_or_default()
}

fn commands(settings: &ProjectSettings) -> Vec<String> {
    // One of the user's agents may run without permission prompts.
    let fixed = [
        ("setup", &settings.setup),
        ("check", &settings.check),
        ("test", &settings.test),
        ("build", &settings.build),
        ("run", &settings.run),
        ("agent", &settings.agent),
        ("second_opinion", &settings.second_opinion),
    ];
    let fixed =
        fixed.into_iter().filter_map(|(name, command)| Some(format!("{name}: {}", command.as_ref()?)));
    let named = settings.checks.iter().map(|(name, command)| format!("checks.{name}: {command}"));
    let writable = settings.writable.iter().flatten().map(|path| format!("writable: {path}"));
    fixed.chain(named).chain(writable).collect()
}

/// The human's decision on exactly these things that a repository `asks` to do. `None` if it asks nothing.
pub async fn trust_in(
    engine: &Engine,
    project: &ProjectRow,
    asks: Vec<String>,
) -> Result<Option<TrustState>> {
    if asks.is_empty() {
        return Ok(None);
    }
    let fingerprint = format!("{:x}", Sha256::digest(serde_json::json!(asks).to_string()));
    let trusted = engine.store.read().await?.trust(&project.id, &fingerprint).await?;
    Ok(Some(TrustState { fingerprint, asks, trusted }))
}

/// Refuses a repository's `file` unless the human has trusted what it `asks` to do.
pub async fn require_trust(
    engine: &Engine,
    project: &ProjectRow,
    file: &str,
    asks: Vec<String>,
) -> Result<()> {
    let Some(trust) = trust_in(engine, project, asks).await?.filter(|trust| trust.trusted != Some(true))
    else {
        return Ok(());
    };
    Err(Error::new(
        ErrorCode::Untrusted,
        format!("This repository's {file} asks to do this on your machine:\n  {}", trust.asks.join("\n  ")),
        format!("`coppice trust {file}` allows that. No agent can run it."),
    ))
}
