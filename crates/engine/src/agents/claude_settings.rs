//! The settings that Claude Code runs with: the user's own, and what it would lose by starting in a worktree.

use std::path::Path;

use coppice_core::{Error, ErrorCode, Mode, Result};
use serde_json::{Value, json};

use super::cli::{Guard, Launch};
use super::profile::{Profile, merge, parse_settings, read_settings, strings, unreadable};

/// What the user gives with `--settings`. Claude Code reads only the last of those, so Coppice's must hold it.
fn given(profile: &Profile) -> Result<Value> {
    match profile.option(&["--settings"]) {
        None => Ok(json!({})),
        Some(json) if json.trim_start().starts_with('{') => parse_settings("`--settings`", json),
        Some(path) if profile.resolve(path).is_file() => read_settings(&profile.resolve(path)),
        Some(path) => {
            Err(unreadable(format!("The file {path}, of your agent's `--settings`, does not exist")))
        }
    }
}

/// Claude Code rewrites this file as it runs, and one that cannot be read grants no trust.
pub fn is_trusted(profile: &Profile) -> bool {
    let state = profile.settings(".claude.json").unwrap_or_default();
    let is_accepted =
        |folder: &Path| state["projects"][&*folder.to_string_lossy()]["hasTrustDialogAccepted"] == true;
    profile.checkout.ancestors().any(is_accepted)
}

/// The parts of a settings file that only forbid.
fn restrictions(settings: &Value) -> Value {
    let rules = &settings["permissions"];
    json!({ "permissions": { "deny": strings(&rules["deny"]), "ask": strings(&rules["ask"]) } })
}

/// The user's settings for their checkout are ignored by git, so no worktree has them.
const LOCAL: &str = ".claude/settings.local.json";
const PROJECT: &str = ".claude/settings.json";

/// What must not be lost of a file in the user's checkout: its restrictions, and its way to the model.
fn essentials(profile: &Profile, file: &str) -> Result<Value> {
    let settings = read_settings(&profile.checkout.join(file))?;
    let mut kept = restrictions(&settings);
    let keys: Vec<_> =
        ["env", "apiKeyHelper", "sandbox"].into_iter().filter(|key| !settings[key].is_null()).collect();
    let mut names = settings["env"].as_object().into_iter().flat_map(|variables| variables.keys());
    if !keys.is_empty() && is_trusted(profile) {
        keys.into_iter().for_each(|key| kept[key] = settings[key].clone());
    } else if names.any(|name| name.ends_with("_BASE_URL") || name.starts_with("CLAUDE_CODE_USE_")) {
        return Err(Error::new(
            ErrorCode::Untrusted,
            format!(
                "This repository's {file} says where Claude Code sends your code, and you have not trusted it there"
            ),
            format!("Run `claude` in {} once, and trust the folder.", profile.checkout.display()),
        ));
    }
    Ok(kept)
}

/// All of the user's own settings, as one.
pub fn effective(profile: &Profile) -> Result<Value> {
    let mut settings = profile.settings(".claude/settings.json")?;
    merge(&mut settings, essentials(profile, LOCAL)?);
    merge(&mut settings, given(profile)?);
    Ok(settings)
}

/// Print mode shows no trust dialog, and would run the hooks and the servers that the worktree names.
pub fn skips_project(launch: &Launch) -> bool {
    let is_exposed = launch.mode == Mode::Print && launch.sandbox.engine.is_none();
    is_exposed && (launch.is_judge || !is_trusted(launch.profile))
}

/// What goes under Coppice's own in `--settings`.
pub fn for_launch(launch: &Launch) -> Result<Value> {
    let mut settings = if skips_project(launch) { essentials(launch.profile, PROJECT)? } else { json!({}) };
    merge(&mut settings, essentials(launch.profile, LOCAL)?);
    merge(&mut settings, given(launch.profile)?);
    Ok(settings)
}

pub fn guard(profile: &Profile) -> Result<Guard> {
    let mut settings = effective(profile)?;
    merge(&mut settings, restrictions(&read_settings(&profile.checkout.join(PROJECT))?));
    let rules = &settings["permissions"];
    let mode = profile.option(&["--permission-mode"]).or(rules["defaultMode"].as_str());
    let mut allowed = strings(&rules["allow"]);
    allowed.extend(
        profile.options(&["--allowedTools", "--allowed-tools"]).iter().flat_map(|list| list.split(',')),
    );
    let runs_unasked = profile.has_flag(&["--dangerously-skip-permissions"])
        || mode == Some("bypassPermissions")
        || allowed.iter().any(|rule| ["Bash", "Bash(*)"].contains(&rule.trim()));
    let has_exceptions = ["deny", "ask"].iter().any(|kind| !strings(&rules[kind]).is_empty())
        || profile.option(&["--disallowedTools", "--disallowed-tools"]).is_some();
    Ok(match (runs_unasked, has_exceptions) {
        (true, false) => Guard::Open,
        (true, true) => Guard::Selective,
        (false, _) if mode == Some("plan") => Guard::ReadOnly,
        (false, _) => Guard::Asks,
    })
}
