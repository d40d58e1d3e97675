//! The agents of `presets.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use coppice_core::Mode;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub label: String,
    pub command: Vec<String>,
    pub mode: Mode,
    pub install: String,
    pub variables: String,
    #[serde(default)]
    pub unattended: Vec<String>,
}

pub static PRESETS: LazyLock<BTreeMap<String, Preset>> =
    LazyLock::new(|| toml::from_str(include_str!("presets.toml")).expect("presets.toml is valid"));
