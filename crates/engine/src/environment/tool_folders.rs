//! Where the user's tools keep their files.

use std::path::{Path, PathBuf};

use coppice_platform::{System, folders};

use super::Variables;

/// The folder that the variable `name` gives, or else `usual` in the user's home.
pub fn folder(variables: &Variables, name: &str, usual: &str) -> Option<PathBuf> {
    let moved = |start: &str, variable: &str| {
        Some(Path::new(variables.get(variable)?).join(usual.strip_prefix(start)?))
    };
    let named = variables.get(name).map(PathBuf::from);
    let named = named.or(moved(".local/share/", "XDG_DATA_HOME")).or(moved(".config/", "XDG_CONFIG_HOME"));
    let usual = folders::usual_place(System::CURRENT, usual);
    named.or_else(|| Some(Path::new(variables.get("HOME")?).join(usual))).filter(|path| path.is_absolute())
}

/// The value of a key in an `.npmrc`.
pub fn npm_setting(file: &Path, key: &str) -> Option<PathBuf> {
    let text = std::fs::read_to_string(file).ok()?;
    let mut settings = text.lines().filter_map(|line| line.split_once('='));
    settings
        .rfind(|(name, _)| name.trim() == key)
        .map(|(_, value)| crate::support::files::expand(value.trim()))
}
