//! What an agent's permission dialog asks for, and how the human's answer to one is read.

use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::text;

/// What the human can allow for a whole batch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Permission {
    /// Exactly this shell command.
    Command { command: String },
    /// Changes to files in the task's own worktree.
    #[default]
    Edits,
}

impl std::fmt::Display for Permission {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Command { command } => write!(f, "`{}`", text::one_line(command, 200)),
            Self::Edits => f.write_str("edits in the worktree"),
        }
    }
}

/// What one dialog is about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    /// The message of the status that announces it.
    pub message: String,
    pub command: Option<String>,
    /// The files that it would change.
    pub paths: Vec<String>,
    /// What it would write or do, for the human to read.
    pub content: String,
}

/// Whoever writes to one of these chooses what git or an agent may run.
const SETTINGS: [&str; 11] = [
    ".git",
    ".claude",
    ".codex",
    ".gemini",
    ".opencode",
    ".qwen",
    ".cursor",
    ".coppice",
    ".mcp.json",
    "opencode.json",
    "opencode.jsonc",
];

/// Whether allowing edits covers this path, which is relative to the worktree.
pub fn is_ordinary_file(path: &Path) -> bool {
    path.components().all(|part| match part {
        Component::Normal(name) => !SETTINGS.iter().any(|setting| name.eq_ignore_ascii_case(setting)),
        _ => false,
    })
}

/// The reason in an answer such as "No, use the other file". It is empty after a bare "no".
pub fn refusal(answer: &str) -> Option<&str> {
    let answer = answer.trim();
    let (first, rest) = answer.split_at(answer.find(|c: char| !c.is_alphabetic()).unwrap_or(answer.len()));
    let is_refusal = ["no", "reject"].iter().any(|word| first.eq_ignore_ascii_case(word));
    is_refusal.then(|| rest.trim_start_matches([' ', ',', ':', ';', '.', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_starts_with_no_and_may_go_on_with_a_reason() {
        for (answer, reason) in [
            ("No, use pnpm", Some("use pnpm")),
            (" no: -f is too much", Some("-f is too much")),
            ("NO", Some("")),
            ("Reject", Some("")),
            ("Now run it", None),
            ("Yess", None),
        ] {
            assert_eq!(refusal(answer), reason, "{answer}");
        }
    }

    #[test]
    fn edits_do_not_cover_settings_or_what_is_outside() {
        assert!(is_ordinary_file(Path::new("src/.gitignore")));
        for path in ["../a", "src/../../a", "/etc/a", ".git", "web/.Claude/settings.json", "opencode.json"] {
            assert!(!is_ordinary_file(Path::new(path)), "{path}");
        }
    }
}
