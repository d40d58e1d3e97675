//! A plan's YAML front matter. Every value stays the text that was typed, so `1.10` is not `1.1`.

use saphyr_parser::{Event, Parser, ScalarStyle};

/// The front matter and the body. The first is empty if there is none.
pub fn split(text: &str) -> (&str, &str) {
    let fenced = || {
        let (first, rest) = text.trim_start().split_once('\n')?;
        matches!(first.trim_end(), "---" | "+++").then_some(())?;
        let mut at = 0;
        for line in rest.split_inclusive('\n') {
            if matches!(line.trim_end(), "---" | "..." | "+++") {
                return Some((&rest[..at], &rest[at + line.len()..]));
            }
            at += line.len();
        }
        None
    };
    fenced().unwrap_or(("", text))
}

/// A key however it is spelled: `depends_on`, `Depends on` and `dependsOn` are all `dependson`.
pub fn key(spelling: &str) -> String {
    spelling.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

struct Value {
    /// The keys that lead to it, joined by dots. A list adds nothing.
    path: String,
    text: String,
    is_listed: bool,
}

#[derive(Default)]
pub struct FrontMatter {
    values: Vec<Value>,
    /// The keys whose values could not be read, each with the parser's complaint.
    pub broken: Vec<(String, String)>,
}

impl FrontMatter {
    /// People write `title: Fix: the thing`, which is not YAML. One such entry must not hide the others, so
    /// they are then read one by one, and a single line that is not YAML stands as text.
    pub fn read(text: &str) -> Self {
        let text = text.replace(['“', '”'], "\"").replace(['‘', '’'], "'");
        let text = if is_toml(&text) {
            text.lines().map(|line| line.replacen('=', ": ", 1) + "\n").collect()
        } else {
            text
        };
        if let Ok(values) = parse(&text) {
            return Self { values, broken: Vec::new() };
        }
        let mut found = Self::default();
        for entry in entries(&text.replace('\t', "  ")) {
            let Some((name, value)) = entry.split_once(':') else { continue };
            let value = value.trim();
            match parse(&format!("{}: {}", name.trim(), entry[name.len() + 1..].trim_start_matches(' '))) {
                Ok(values) => found.values.extend(values),
                Err(_) if !value.contains('\n') && (!value.starts_with('[') || key(name) == "title") => {
                    found.values.push(Value { path: key(name), text: value.into(), is_listed: false });
                }
                Err(why) => match value.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
                    // Such as `[src/*.rs, *.md]`.
                    Some(list) => {
                        found.values.push(Value { path: key(name), text: list.into(), is_listed: false })
                    }
                    None => found.broken.push((key(name), why)),
                },
            }
        }
        found
    }

    /// Reads `stauts` as `status`, unless that key is there too. Ignoring it would run a finished plan.
    pub fn correct_keys(&mut self) {
        for meant in ["status", "after", "dependson", "blockedby"] {
            if self.text(meant).is_none() {
                let is_slip = |path: &str| {
                    strsim::osa_distance(path, meant) == 1 && !["stats", "states", "alter"].contains(&path)
                };
                self.values
                    .iter_mut()
                    .filter(|value| is_slip(&value.path))
                    .for_each(|value| value.path = meant.into());
            }
        }
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.values.iter().find(|value| value.path == path).map(|value| value.text.clone())
    }

    /// The items of a list, or of a single value with commas.
    pub fn list(&self, path: &str) -> Vec<String> {
        let mut items = Vec::new();
        for value in self.values.iter().filter(|value| value.path == path) {
            if value.is_listed {
                items.push(value.text.clone());
            } else {
                items.extend(
                    split_list(&value.text).map(|item| item.trim().trim_matches(['"', '\'']).to_owned()),
                );
            }
        }
        items.retain(|item| !item.is_empty());
        items
    }

    pub fn is_true(&self, path: &str) -> bool {
        self.text(path).is_some_and(|flag| matches!(&*flag.to_lowercase(), "true" | "yes"))
    }
}

/// Splits at commas, but not at those in a pattern such as `src/{a,b}.rs`.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_u32;
    text.split(move |c| {
        match c {
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    })
}

/// Hugo and Zola write `key = "value"`, whose values YAML reads alike.
pub fn is_toml(front: &str) -> bool {
    let first = front.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    first.and_then(|line| line.split_once('=')).is_some_and(|(name, _)| !name.contains(':'))
}

/// Each top-level line, with the lines that belong to it.
fn entries(text: &str) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines = || text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let top = lines().map(indent).min().unwrap_or(0);
    let mut entries: Vec<String> = Vec::new();
    for line in lines() {
        match entries.last_mut() {
            Some(entry) if indent(line) > top || line.trim_start().starts_with(['-', ']']) => {
                entry.push('\n');
                entry.push_str(line);
            }
            _ => entries.push(line.into()),
        }
    }
    entries
}

enum Level {
    List,
    /// With the key whose value comes next, once that has been read.
    Map(Option<String>),
}

/// Values below this depth mean nothing to Coppice.
const DEEPEST: usize = 4;

fn parse(yaml: &str) -> Result<Vec<Value>, String> {
    let mut levels = Vec::new();
    let mut values = Vec::new();
    for event in Parser::new_from_str(yaml) {
        match event.map_err(|fault| fault.to_string())?.0 {
            Event::MappingStart(..) => levels.push(Level::Map(None)),
            Event::SequenceStart(..) => levels.push(Level::List),
            Event::Scalar(..) if levels.is_empty() => return Err("it has no keys".into()),
            Event::Scalar(text, ..) if matches!(levels.last(), Some(Level::Map(None))) => {
                levels.pop();
                levels.push(Level::Map(Some(key(&text))));
            }
            Event::Scalar(text, style, ..) => {
                let is_null = style == ScalarStyle::Plain && matches!(&*text, "" | "~" | "null");
                if !is_null && levels.len() <= DEEPEST {
                    let is_listed = matches!(levels.last(), Some(Level::List));
                    values.push(Value { path: path(&levels), text: text.trim().into(), is_listed });
                }
                end_value(&mut levels);
            }
            Event::MappingEnd | Event::SequenceEnd => {
                levels.pop();
                end_value(&mut levels);
            }
            Event::Alias(_) => end_value(&mut levels),
            _ => {}
        }
    }
    Ok(values)
}

fn path(levels: &[Level]) -> String {
    let keys = levels.iter().filter_map(|level| match level {
        Level::Map(key) => key.as_deref(),
        Level::List => None,
    });
    keys.collect::<Vec<_>>().join(".")
}

fn end_value(levels: &mut [Level]) {
    if let Some(Level::Map(key)) = levels.last_mut() {
        *key = None;
    }
}
