//! The settings that say where packages come from and which toolchain to use. Only known keys are copied, and an
//! address loses its password, so a private registry refuses and no public one takes its place.

use std::path::Path;

use coppice_core::{Result, text};

use super::Lender;
use crate::environment::tool_folders::folder;
use crate::support::files;

/// What any program needs to get through a company's network. The last three name files.
pub const NETWORK: [&str; 7] = [
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];

const VARIABLES: &str = "TZ REQUESTS_CA_BUNDLE CURL_CA_BUNDLE RUSTUP_TOOLCHAIN PYENV_VERSION NPM_CONFIG_REGISTRY \
    NPM_CONFIG_OFFLINE NPM_CONFIG_CAFILE YARN_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY PIP_INDEX_URL \
    PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_FIND_LINKS PIP_NO_INDEX PIP_CERT UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX \
    UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_OFFLINE UV_NATIVE_TLS UV_PYTHON CARGO_NET_OFFLINE CARGO_HTTP_CAINFO \
    CARGO_BUILD_JOBS GOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOFLAGS GOTOOLCHAIN";

const NPM_KEYS: &str = "registry offline prefer-offline update-notifier audit fund ignore-scripts legacy-peer-deps \
    save-exact strict-ssl cafile proxy https-proxy noproxy min-release-age minimum-release-age";
const PIP_KEYS: &str = "index-url extra-index-url trusted-host find-links no-index cert proxy";
const UV_KEYS: &str = "offline no-index find-links index index-url extra-index-url native-tls exclude-newer";
const CARGO_KEYS: &str = "net http source registries";

impl Lender<'_> {
    pub(super) fn lend_settings(&mut self) -> Result<()> {
        for (name, value) in &self.user.variables {
            let capitals = name.to_uppercase();
            let value = match NETWORK.contains(&capitals.as_str()) {
                true => value.clone(),
                false if is_among(VARIABLES, &capitals) => without_password(value),
                false => continue,
            };
            self.lend_to_read(Path::new(&value));
            self.tools.variables.push((name.clone(), value));
        }
        let home = self.own.join("settings");
        let ini_files = [
            ("npm_config_userconfig", ".npmrc", NPM_KEYS),
            ("PIP_CONFIG_FILE", ".config/pip/pip.conf", PIP_KEYS),
            ("", ".pip/pip.conf", PIP_KEYS),
        ];
        for (name, usual, keys) in ini_files {
            if let Some(text) = self.read(name, usual) {
                let kept = filter_ini(&text, keys);
                kept.lines()
                    .filter_map(|line| line.split_once('='))
                    .for_each(|(_, value)| self.mention(value.trim()));
                files::write(&home.join(usual), kept)?;
            }
        }
        if let Some(text) = self.read("UV_CONFIG_FILE", ".config/uv/uv.toml") {
            files::write(&home.join(".config/uv/uv.toml"), self.filter_toml(&text, UV_KEYS))?;
        }
        let cargo = folder(&self.user.variables, "CARGO_HOME", ".cargo");
        if let Some(text) = cargo.and_then(|cargo| read_text(&cargo.join("config.toml"))) {
            files::write(
                &self.stand_in("CARGO_HOME").join("config.toml"),
                self.filter_toml(&text, CARGO_KEYS),
            )?;
        }
        if let Some(text) = self.read("", ".tool-versions") {
            files::write(&home.join(".tool-versions"), text)?;
        }
        Ok(())
    }

    fn read(&self, variable: &str, usual: &str) -> Option<String> {
        read_text(&folder(&self.user.variables, variable, usual)?)
    }

    /// A value may be a folder of packages, a certificate, or an address.
    fn mention(&mut self, value: &str) {
        self.lend_to_read(Path::new(value.strip_prefix("file://").unwrap_or(value)));
        self.tools.texts.push(value.into());
    }

    fn filter_toml(&mut self, text: &str, keys: &str) -> String {
        let mut table: toml::Table = text.parse().unwrap_or_default();
        table.retain(|key, _| is_among(keys, key));
        table.iter_mut().for_each(|(_, value)| self.clean(value));
        table.to_string()
    }

    fn clean(&mut self, value: &mut toml::Value) {
        match value {
            toml::Value::String(text) => {
                *text = without_password(text);
                self.mention(text);
            }
            toml::Value::Array(items) => items.iter_mut().for_each(|item| self.clean(item)),
            toml::Value::Table(table) => {
                table.retain(|key, _| !is_among("token secret-key credential-provider", key));
                table.iter_mut().for_each(|(_, item)| self.clean(item));
            }
            _ => {}
        }
    }
}

fn read_text(file: &Path) -> Option<String> {
    text::decode(&std::fs::read(file).ok()?).ok()
}

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

fn filter_ini(text: &str, keys: &str) -> String {
    let mut kept = String::new();
    let mut is_kept = false;
    for line in text.lines() {
        // An indented line with no key goes on with the value above it.
        let key = line.split_once('=').map(|(key, _)| key.trim().replace('_', "-"));
        is_kept = match key {
            Some(key) => is_among(keys, &key) || (key.starts_with('@') && key.ends_with(":registry")),
            None => line.starts_with('[') || (is_kept && line.starts_with([' ', '\t'])),
        };
        if is_kept {
            kept += &format!("{}\n", without_password(line));
        }
    }
    kept
}

/// Takes the user and the password out of each address in `text`.
fn without_password(text: &str) -> String {
    let mut parts = text.split("://");
    let mut cleaned = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let authority = &part[..part.find(['/', ' ']).unwrap_or(part.len())];
        cleaned += "://";
        cleaned += &part[authority.rfind('@').map_or(0, |at| at + 1)..];
    }
    cleaned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registries_are_kept_and_their_keys_are_not() {
        let npmrc = "registry = https://me:pw@a.test/\r\n//a.test/:_authToken=secret\r\n@shop:registry=https://b.test/@shop\r\n_auth=secret";
        assert_eq!(
            filter_ini(npmrc, NPM_KEYS),
            "registry = https://a.test/\n@shop:registry=https://b.test/@shop\n"
        );
        let pip = "[global]\nextra_index_url =\n  https://token@a.test/simple\npassword =\n  secret\n";
        assert_eq!(filter_ini(pip, PIP_KEYS), "[global]\nextra_index_url =\n  https://a.test/simple\n");
        assert_eq!(
            without_password("https://a:b@c@x.test,https://d@y.test/z"),
            "https://x.test,https://y.test/z"
        );
    }
}
