//! A sandboxed agent's own home, and what of the user's goes into it: the CLI's sign-in, its way to its
//! model, and its rules.

mod keychain;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use coppice_core::sandbox::Sandbox;
use coppice_core::{Result, text};
use serde_json::Value;

use super::failure;
use super::tools::NETWORK;
use crate::agents::profile::Profile;
use crate::agents::{Cli, KEY_FILE, starts_with_any};
use crate::engine::Engine;
use crate::environment::Variables;
use crate::store::TaskRow;
use crate::support::files;

/// The agent may have put links in its home, so it is the sandbox that copies each run's settings there.
pub(super) const COPY: &str = r#"[ ! -d /coppice/settings ] || cp -R /coppice/settings/. "$HOME" || exit"#;

/// An administrator's settings for each CLI.
pub(super) const MANAGED: [&str; 4] = ["/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/opencode"];

/// It has this path inside too, and lasts between runs so that a conversation can be resumed.
pub fn folder(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.task(&task.id).join("sandbox/home")
}

#[derive(Default)]
pub(super) struct Belongings {
    pub variables: Variables,
    /// Files of the host's that it reads.
    pub reads: Vec<PathBuf>,
    /// Every text in its settings, among which is the address of its model.
    pub texts: Vec<String>,
}

/// Writes the files of its home into `staged`.
pub(super) async fn pack(
    cli: &dyn Cli,
    profile: &Profile,
    sandbox: &Sandbox,
    worktree: &str,
    coppice: &Path,
    staged: &Path,
) -> Result<Belongings> {
    let mut variables = profile.variables.clone();
    variables.extend(cli.own_variables(profile)?);
    let in_force = Profile { variables, args: Vec::new(), checkout: profile.checkout.clone(), ..*profile };
    let key_command = cli.key_command(&in_force)?;
    let secrets = if key_command.is_some() { Vec::new() } else { keychain::read(cli, &in_force).await? };

    let mut texts = profile.args.clone();
    let mut named = Vec::new();
    texts.extend(
        profile
            .variable("OPENCODE_CONFIG_CONTENT")
            .into_iter()
            .flat_map(|json| json.split('"'))
            .map(str::to_owned),
    );
    for (path, settings) in settings_with(&secrets, cli, profile, sandbox, worktree)? {
        collect_texts(&settings, &mut texts);
        collect_variable_names(&settings, &mut named);
        let text = if path.ends_with(".toml") {
            toml::to_string(&settings).unwrap_or_default()
        } else {
            settings.to_string()
        };
        files::write(&staged.join(path), text)?;
    }
    for folder in cli.about().rules {
        for entry in profile
            .place(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().is_file())
        {
            files::write(
                &staged.join(folder).join(entry.file_name()),
                files::read_bounded(&entry.path(), folder)?,
            )?;
        }
    }
    let step = cli.one_time_step(&staged.join(cli.about().folder.1), coppice);
    step.iter().flat_map(|step| &step.files).try_for_each(|(path, text)| files::write(path, text))?;

    let profile = in_force;
    if let Some(command) = key_command {
        files::write(&staged.join(KEY_FILE), print_key(&command, &profile).await?)?;
    }
    let is_named = |name: &str| {
        let spellings = [format!("{{env:{name}}}"), format!("${{{name}}}")];
        named.iter().any(|known| known == name)
            || texts.iter().any(|text| spellings.iter().any(|spelling| text.contains(spelling)))
    };
    let mut variables = profile.variables.clone();
    variables.retain(|name, _| {
        cli.needs(name, &profile) || NETWORK.contains(&&*name.to_uppercase()) || is_named(name)
    });
    let certificates = NETWORK[4..].iter().filter_map(|name| variables.get(*name)).map(PathBuf::from);
    let reads = certificates.chain(MANAGED.map(PathBuf::from)).collect();
    Ok(Belongings { variables, reads, texts })
}

/// Of an agent that is only a preset, Coppice knows the variables that lead to its model, and no files.
pub(super) fn pack_preset(starts: &str, profile: &Profile) -> Belongings {
    let mut variables = profile.variables.clone();
    variables.retain(|name, _| starts_with_any(name, starts) || NETWORK.contains(&&*name.to_uppercase()));
    let reads = NETWORK[4..].iter().filter_map(|name| variables.get(*name)).map(PathBuf::from).collect();
    Belongings { variables, reads, texts: profile.args.clone() }
}

fn collect_texts(value: &Value, texts: &mut Vec<String>) {
    match value {
        Value::String(text) => texts.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_texts(item, texts)),
        Value::Object(table) => table.values().for_each(|item| collect_texts(item, texts)),
        _ => {}
    }
}

/// Codex's providers and servers name the variables that hold their keys.
fn collect_variable_names(value: &Value, names: &mut Vec<String>) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        match key.as_str() {
            "env_key" | "env_http_headers" | "bearer_token_env_var" | "env_vars" => {
                collect_texts(inner, names)
            }
            _ => collect_variable_names(inner, names),
        }
    }
}

/// It is the user's own command, and needs their keyring, so it runs outside.
async fn print_key(command: &str, profile: &Profile) -> Result<Vec<u8>> {
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", command]).env_clear().envs(&profile.variables).current_dir(&profile.checkout);
    let output = shell.stdin(Stdio::null()).kill_on_drop(true).output();
    let why = match tokio::time::timeout(Duration::from_secs(60), output).await {
        Ok(Ok(output)) if output.status.success() => return Ok(output.stdout),
        Ok(Ok(output)) => text::one_line(&String::from_utf8_lossy(&output.stderr), 300),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "it did not answer in 60 s".into(),
    };
    Err(failure(format!("Your `apiKeyHelper` failed: {why}"), "Fix it, then try again."))
}

/// The CLI's files as the sandbox gets them, by their paths in a home.
pub(super) fn settings(
    cli: &dyn Cli,
    profile: &Profile,
    sandbox: &Sandbox,
    worktree: &str,
) -> Result<Vec<(&'static str, Value)>> {
    settings_with(&[], cli, profile, sandbox, worktree)
}

/// `secrets` are parts of those files, which outrank what is on the disk.
fn settings_with(
    secrets: &[keychain::Secret],
    cli: &dyn Cli,
    profile: &Profile,
    sandbox: &Sandbox,
    worktree: &str,
) -> Result<Vec<(&'static str, Value)>> {
    let mut copies = Vec::new();
    let wanted = sandbox.mcps.clone().unwrap_or_default();
    let mut missing = wanted.clone();
    let mut searched = Vec::new();
    for carried in cli.about().carried {
        let mut settings = profile.settings(carried.path)?.as_object().cloned().unwrap_or_default();
        for secret in secrets.iter().filter(|secret| secret.path == carried.path) {
            settings.extend(secret.entries.clone());
        }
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
        copies.extend((settings != serde_json::json!({})).then_some((carried.path, settings)));
    }
    if let Some(name) = missing.first() {
        let message =
            format!("The sandbox's `mcps` names {name}, which is not in your {}", searched.join(" or "));
        return Err(failure(message, "Add that server there, or take it out of the sandbox."));
    }
    Ok(copies)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile(variables: &[(&str, &str)]) -> Profile {
        let variables = variables.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect();
        Profile {
            args: Vec::new(),
            variables,
            folder: ("CLAUDE_CONFIG_DIR", ".claude"),
            checkout: "/".into(),
        }
    }

    #[test]
    fn claude_codes_sign_in_comes_from_the_keychain_without_its_refresh_token() {
        let claude = crate::agents::cli("claude").unwrap();
        let home = tempfile::tempdir().unwrap();
        let stale = r#"{"claudeAiOauth": {"accessToken": "stale"}}"#;
        files::write(&home.path().join(".claude/.credentials.json"), stale).unwrap();
        let profile = profile(&[("HOME", home.path().to_str().unwrap())]);
        let stored = [
            r#"{"claudeAiOauth": {"accessToken": "fresh", "refreshToken": "hunter2"}, "mcpOAuth": "hunter2"}"#,
            "a-key",
        ];
        let items = claude.keychain_items(&profile);
        let secrets: Vec<_> = items
            .iter()
            .zip(stored)
            .map(|(item, text)| keychain::Secret::parse(item, text).unwrap())
            .collect();

        let copies = settings_with(&secrets, claude, &profile, &Sandbox::default(), "/tree").unwrap();
        let file = |name: &str| &copies.iter().find(|(path, _)| *path == name).unwrap().1;
        assert_eq!(file(".claude/.credentials.json")["claudeAiOauth"]["accessToken"], "fresh");
        assert_eq!(file(".claude.json")["primaryApiKey"], "a-key");
        assert!(!format!("{copies:?}").contains("hunter2"));
    }

    #[test]
    fn the_keychain_is_asked_for_this_folders_sign_in_and_only_if_there_is_no_other() {
        let service = |variables| {
            let items = crate::agents::cli("claude").unwrap().keychain_items(&profile(variables));
            items.into_iter().next().map(|item| item.service)
        };
        assert_eq!(service(&[]).unwrap(), "Claude Code-credentials");
        assert_eq!(service(&[("CLAUDE_CONFIG_DIR", "abc")]).unwrap(), "Claude Code-credentials-ba7816bf");
        assert_eq!(service(&[("CLAUDE_CODE_OAUTH_TOKEN", "token")]), None);
    }
}
