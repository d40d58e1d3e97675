//! A sandboxed agent's own home, and what of the user's goes into it.

use std::path::{Path, PathBuf};

use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Result};
use serde_json::{Map, Value};

use super::failure;
use crate::agents::{Agent, Carried};
use crate::engine::Engine;
use crate::files;
use crate::store::TaskRow;

/// It has this path inside too, and lasts between runs so that a conversation can be resumed.
pub fn folder(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.task(&task.id).join("sandbox/home")
}

pub(super) fn credentials(agent: &Agent) -> Vec<(String, String)> {
    let names = agent.cli.map(|cli| cli.about().credentials).unwrap_or_default();
    names.iter().filter_map(|name| Some(((*name).to_owned(), agent.variable(name)?))).collect()
}

/// Fills it once. After that the agent may have put links there, so the host writes nothing more.
pub(super) fn prepare(engine: &Engine, task: &TaskRow, agent: &Agent, sandbox: &Sandbox) -> Result<PathBuf> {
    let (home, fresh) = (folder(engine, task), folder(engine, task).with_extension("new"));
    if home.exists() {
        return Ok(home);
    }
    let step = agent
        .cli
        .and_then(|cli| cli.one_time_step(&fresh.join(cli.about().folder.1), Path::new(super::COPPICE)));
    let copies =
        settings(agent, sandbox, &task.worktree)?.into_iter().map(|(path, text)| (fresh.join(path), text));
    copies
        .chain(step.into_iter().flat_map(|step| step.files))
        .try_for_each(|(path, text)| files::write(&path, text))?;
    let moved = std::fs::create_dir_all(&fresh).and_then(|()| std::fs::rename(&fresh, &home));
    moved.map(|()| home).map_err(|cause| Error::storage("make a sandbox's home", cause))
}

/// The CLI's files as the sandbox gets them, by their paths in a home.
pub(super) fn settings(
    agent: &Agent,
    sandbox: &Sandbox,
    worktree: &str,
) -> Result<Vec<(&'static str, String)>> {
    let Some(cli) = agent.cli else { return Ok(Vec::new()) };
    let (mut copies, wanted) = (Vec::new(), sandbox.mcps.clone().unwrap_or_default());
    let (mut missing, mut searched) = (wanted.clone(), Vec::new());
    for carried in cli.about().carried {
        let mut settings = read(agent, carried)?;
        settings.retain(|key, _| carried.keys.is_empty() || carried.keys.contains(&key.as_str()));
        if !carried.servers.is_empty() {
            let mut servers =
                settings.remove(carried.servers).and_then(|all| all.as_object().cloned()).unwrap_or_default();
            missing.retain(|name| !servers.contains_key(name));
            searched.push(format!("~/{}", carried.path));
            servers.retain(|name, _| wanted.contains(name));
            settings.extend((!servers.is_empty()).then(|| (carried.servers.into(), servers.into())));
        }
        let mut settings = Value::Object(settings);
        cli.settle_in(carried.path, &mut settings, worktree);
        let text = if is_toml(carried) {
            toml::to_string(&settings).unwrap_or_default()
        } else {
            settings.to_string()
        };
        copies.extend((text != "{}").then_some((carried.path, text)));
    }
    if let Some(name) = missing.first() {
        let message =
            format!("The sandbox's `mcps` names {name}, which is not in your {}", searched.join(" or "));
        return Err(failure(message, "Add that server there, or take it out of the sandbox."));
    }
    Ok(copies)
}

fn is_toml(carried: &Carried) -> bool {
    carried.path.ends_with(".toml")
}

/// The user's own copy, which is empty if they have none. Gemini and OpenCode allow comments in their JSON.
fn read(agent: &Agent, carried: &Carried) -> Result<Map<String, Value>> {
    let ((variable, usual), path) =
        (agent.cli.map(|cli| cli.about().folder).unwrap_or_default(), Path::new(carried.path));
    let moved = agent
        .variable(variable)
        .map(|folder| Path::new(&folder).join(path.strip_prefix(usual).unwrap_or(path)));
    let mut places = moved.into_iter().chain(agent.variable("HOME").map(|home| Path::new(&home).join(path)));
    let found =
        places.find_map(|file| Some((coppice_core::text::decode(&std::fs::read(&file).ok()?).ok()?, file)));
    let Some((text, file)) = found.filter(|(text, _)| !text.trim().is_empty()) else { return Ok(Map::new()) };
    // Only the line is given: the parser's own message may quote a secret.
    let parsed = if is_toml(carried) {
        toml::from_str(&text)
            .map_err(|cause| cause.span().map(|span| text[..span.start].matches('\n').count()))
    } else {
        json5::from_str(&text).map_err(|cause| cause.position().map(|position| position.line))
    };
    parsed.map_err(|line| {
        let place = line.map(|line| format!(" on line {}", line + 1)).unwrap_or_default();
        let message = format!("The sandbox needs your {}, which has a mistake{place}", file.display());
        failure(message, "Mend that file, then try again.")
    })
}
