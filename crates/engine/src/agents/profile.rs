//! What the user has told an agent's CLI: its arguments, its variables and its settings files. Coppice adds
//! to these, and never replaces them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use coppice_core::{Error, ErrorCode, Result, text};
use serde_json::{Map, Value};

pub struct Profile {
    pub args: Vec<String>,
    pub variables: BTreeMap<String, String>,
    /// The variable that moves the CLI's own folder, and that folder's usual place in the home.
    pub folder: (&'static str, &'static str),
    /// The top of the user's checkout.
    pub checkout: PathBuf,
}

impl Profile {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Each value of an option, whether it is written `--name value` or `--name=value`.
    pub fn options(&self, names: &[&str]) -> Vec<&str> {
        let value = |(index, argument): (usize, &'_ String)| match argument.split_once('=') {
            _ if names.contains(&argument.as_str()) => self.args.get(index + 1).map(String::as_str),
            Some((name, _)) if names.contains(&name) => Some(&self.args[index][name.len() + 1..]),
            _ => None,
        };
        self.args.iter().enumerate().filter_map(value).collect()
    }

    pub fn option(&self, names: &[&str]) -> Option<&str> {
        self.options(names).pop()
    }

    pub fn has_flag(&self, flags: &[&str]) -> bool {
        self.args.iter().any(|argument| flags.contains(&argument.as_str()))
    }

    /// A path as the user wrote it in a setting.
    pub fn resolve(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/").zip(self.variable("HOME")) {
            Some((rest, home)) => Path::new(home).join(rest),
            None => self.checkout.join(path),
        }
    }

    /// Where the user keeps the file that is usually at `path` in a home.
    pub fn place(&self, path: &str) -> PathBuf {
        let (variable, usual) = self.folder;
        let moved = |variable: &str, usual: &str| {
            Some(Path::new(self.variable(variable)?).join(Path::new(path).strip_prefix(usual).ok()?))
        };
        let beside = self.variable(variable).map(|folder| Path::new(folder).join(path));
        let places = [
            moved(variable, usual).or(beside),
            moved("XDG_CONFIG_HOME", ".config"),
            moved("XDG_DATA_HOME", ".local/share"),
        ];
        places
            .into_iter()
            .flatten()
            .find(|file| file.exists())
            .unwrap_or_else(|| self.resolve(&format!("~/{path}")))
    }

    pub fn settings(&self, path: &str) -> Result<Value> {
        read_settings(&self.place(path))
    }
}

/// A JSON or TOML file, which is an empty table if it is absent.
pub fn read_settings(file: &Path) -> Result<Value> {
    let name = file.display().to_string();
    let bytes = if file.is_file() { std::fs::read(file) } else { Ok(Vec::new()) };
    let bytes = bytes.map_err(|cause| unreadable(format!("Coppice needs your {name}: {cause}")))?;
    let text = text::decode(&bytes)
        .map_err(|why| unreadable(format!("Coppice needs your {name}, which is {why}")))?;
    parse_settings(&name, &text)
}

/// Gemini and OpenCode allow comments in their JSON.
pub fn parse_settings(name: &str, text: &str) -> Result<Value> {
    if text.trim().is_empty() {
        return Ok(Map::new().into());
    }
    // Only the line is given: the parser's own message may quote a secret.
    let parsed: Result<Map<String, Value>, _> = if name.ends_with(".toml") {
        toml::from_str(text)
            .map_err(|cause| cause.span().map(|span| text[..span.start].matches('\n').count()))
    } else {
        json5::from_str(text).map_err(|cause| cause.position().map(|position| position.line))
    };
    parsed.map(Value::Object).map_err(|line| {
        let place = line.map(|line| format!(" on line {}", line + 1)).unwrap_or_default();
        unreadable(format!("Coppice needs your {name}, which has a mistake{place}"))
    })
}

pub(super) fn unreadable(message: String) -> Error {
    Error::new(ErrorCode::InvalidConfig, message, "Fix that, then try again.")
}

/// Tables are merged and lists are joined. Any other value of `more` takes the place of the earlier one.
pub fn merge(settings: &mut Value, more: Value) {
    match (settings, more) {
        (Value::Object(table), Value::Object(more)) => {
            more.into_iter().for_each(|(key, value)| merge(table.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(list), Value::Array(more)) => list.extend(more),
        (_, Value::Null) => {}
        (settings, more) => *settings = more,
    }
}

pub fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// `args` without these options and their values.
pub fn without(args: &[String], names: &[&str]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut args = args.iter();
    while let Some(argument) = args.next() {
        if names.contains(&argument.as_str()) {
            args.next();
        } else if !argument.split_once('=').is_some_and(|(name, _)| names.contains(&name)) {
            kept.push(argument.clone());
        }
    }
    kept
}
