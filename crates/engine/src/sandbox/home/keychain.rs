//! Fetches the sign-in that a CLI keeps in the Keychain of macOS, which a sandbox is given as a file.

use std::process::Stdio;
use std::time::Duration;

use coppice_core::{Result, text};
use coppice_platform::{System, keychain};
use serde_json::{Map, Value};

use crate::agents::profile::Profile;
use crate::agents::{Cli, KeychainItem};
use crate::sandbox::failure;

/// Long enough to answer the Keychain's own dialog.
const PATIENCE: Duration = Duration::from_secs(60);

/// Part of a carried file. It has no `Debug`, so that it reaches no log.
pub(super) struct Secret {
    pub path: &'static str,
    pub entries: Map<String, Value>,
}

impl Secret {
    pub fn parse(item: &KeychainItem, text: &str) -> Result<Self, String> {
        let entries = match item.key {
            Some(key) => Map::from_iter([(key.to_owned(), text.into())]),
            // The parser's own message may quote the secret.
            None => serde_json::from_str(text).map_err(|_| "it is not a JSON object")?,
        };
        Ok(Self { path: item.path, entries })
    }
}

/// Empty on a system with no Keychain.
pub(super) async fn read(cli: &dyn Cli, profile: &Profile) -> Result<Vec<Secret>> {
    let mut secrets = Vec::new();
    let items = cli.keychain_items(profile);
    for item in &items {
        match fetch(item, profile).await {
            Ok(secret) => secrets.extend(secret),
            // Where the Keychain is locked, as over ssh, the CLI keeps its sign-in in the file.
            Err(_) if items.iter().any(|item| is_in_file(item, profile)) => break,
            Err(why) => {
                return Err(failure(
                    format!(
                        "Could not read “{}” from your Keychain: {}",
                        item.service,
                        text::one_line(&why, 300)
                    ),
                    "Unlock it with `security unlock-keychain`, or put an API key or a token in a variable.",
                ));
            }
        }
    }
    Ok(secrets)
}

fn is_in_file(item: &KeychainItem, profile: &Profile) -> bool {
    match item.key {
        Some(key) => profile.settings(item.path).is_ok_and(|settings| settings[key].is_string()),
        None => profile.place(item.path).is_file(),
    }
}

async fn fetch(item: &KeychainItem, profile: &Profile) -> Result<Option<Secret>, String> {
    let Some(argv) = keychain::command(System::CURRENT, &item.service, profile.variable("USER")) else {
        return Ok(None);
    };
    let mut command = tokio::process::Command::new(&argv[0]);
    command.args(&argv[1..]).env_clear().envs(&profile.variables).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(PATIENCE, command.output()).await;
    let output = output.map_err(|_| "it did not answer in 60 s")?.map_err(|cause| cause.to_string())?;
    keychain::secret(&output)?.map(|text| Secret::parse(item, &text)).transpose()
}
