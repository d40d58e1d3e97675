//! The hosts that this machine's `config.toml` names. The `settings` call lists them too, but needs a repository.

use std::collections::BTreeMap;

use coppice_api::{ErrorCode, Home, HostSettings, Result};

pub fn read(home: &Home) -> Result<BTreeMap<String, HostSettings>> {
    let text = std::fs::read(home.config_file()).ok().and_then(|bytes| coppice_core::text::decode(&bytes));
    names(&text.unwrap_or_default())
        .filter_map(|name| match coppice_engine::remote_host(home, name) {
            Err(error) if error.code == ErrorCode::NotFound => None,
            found => Some(found.map(|settings| (name.to_owned(), settings))),
        })
        .collect()
}

/// Only candidates: the engine's parser decides which are hosts.
fn names(config: &str) -> impl Iterator<Item = &str> {
    let mut in_hosts = false;
    config.lines().map(str::trim).filter_map(move |line| {
        if line.starts_with('[') {
            in_hosts = line.starts_with("[hosts]");
        }
        let key = line.trim_start_matches(['[', ' ']).strip_prefix("hosts.").or(in_hosts.then_some(line))?;
        match key.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(&key[..1]).next(),
            None => key.split(['.', ']', '=', ' ']).next().filter(|name| !name.starts_with('[')),
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn hosts_are_found_as_tables_and_as_keys() {
        let config =
            "hosts.a.command = []\n[hosts]\nb = {}\n[hosts.c]\nrepo = ''\n[hosts.\"d.lan\"]\n[agents.e]";
        assert_eq!(super::names(config).collect::<Vec<_>>(), ["a", "b", "c", "d.lan"]);
    }
}
