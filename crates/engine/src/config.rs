//! `config.toml`. It is read afresh for each request, so an edit needs no restart.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

use coppice_api::{AgentSettings, Home, HostSettings, ProjectSettings};
use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, ErrorCode, Result, text};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Coppice's `config.toml`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Workers that may run at once on this machine.
    pub max_agents: NonZeroU32,
    /// How many workers that wait for an answer are left out of the count for max parallel.
    pub max_waiting: u32,
    /// Start nothing new while this many submissions await review.
    pub max_unreviewed: Option<NonZeroU32>,
    pub default_agent: String,
    /// End an idle agent's process after this long. 0 never does.
    pub park_after_s: u32,
    /// Time between starts of the built-in agents.
    pub start_gap_ms: u32,
    /// The first wait after a rate limit. Each further one in a row is twice as long.
    pub rate_limit_wait_s: u32,
    /// How often open pull requests are looked at.
    pub pull_request_poll_s: NonZeroU32,
    /// Checks that may run at once on this machine. A landing goes ahead of those that wait.
    pub max_checks: NonZeroU32,
    /// How often in a row a failed check goes back to the agent.
    pub check_retries: u32,
    /// The longest that a check, a setup command, a hook or a git command may run.
    pub check_timeout_s: NonZeroU32,
    /// The most that the worktrees of landed and closed tasks may take. Past it, the oldest are deleted.
    pub max_trash_gb: f64,
    /// The command that opens a folder in your editor. Without one, Coppice looks for a common editor.
    pub editor: Vec<String>,
    /// A command to run when something needs you. It gets the text on standard input and as `$COPPICE_TEXT`.
    pub notify: Option<NotifyCommand>,
    /// The names, other than this machine's loopback, by which browsers reach `coppice web`.
    pub web_hosts: Vec<String>,
    pub agents: BTreeMap<String, AgentSettings>,
    /// By the path of the main checkout.
    pub projects: BTreeMap<String, ProjectSettings>,
    pub sandboxes: BTreeMap<String, Sandbox>,
    pub hosts: BTreeMap<String, HostSettings>,
    /// A pool that is not listed takes one task at a time.
    pub pools: BTreeMap<String, NonZeroU32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a shell command, or a list of a program and its arguments")]
enum CommandLine {
    Shell(String),
    Words(Vec<String>),
}

/// A shell command, or a program and its arguments, where `{title}` and a word that is just `{text}` are filled in.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "CommandLine")]
pub struct NotifyCommand(pub Vec<String>);

impl TryFrom<CommandLine> for NotifyCommand {
    type Error = &'static str;

    fn try_from(line: CommandLine) -> std::result::Result<Self, Self::Error> {
        let words = match line {
            CommandLine::Shell(script) if script.trim().is_empty() => Vec::new(),
            CommandLine::Shell(script) => vec!["/bin/sh".into(), "-c".into(), script],
            CommandLine::Words(words) => words,
        };
        // Agents write the text, and a word that holds more may be a script.
        if words.iter().any(|word| word.contains("{text}") && word != "{text}") {
            return Err(
                "`{text}` must be a word of its own in a list. In a shell command, write \"$COPPICE_TEXT\"",
            );
        }
        Ok(Self(words))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_agents: const { NonZeroU32::new(12).expect("not zero") },
            max_waiting: 0,
            max_unreviewed: None,
            default_agent: "claude".into(),
            park_after_s: 20 * 60,
            start_gap_ms: 1000,
            rate_limit_wait_s: 60,
            pull_request_poll_s: const { NonZeroU32::new(60).expect("not zero") },
            max_checks: const { NonZeroU32::new(3).expect("not zero") },
            check_retries: 2,
            check_timeout_s: const { NonZeroU32::new(30 * 60).expect("not zero") },
            max_trash_gb: 10.0,
            editor: Vec::new(),
            notify: None,
            web_hosts: Vec::new(),
            agents: BTreeMap::new(),
            projects: BTreeMap::new(),
            sandboxes: BTreeMap::new(),
            hosts: BTreeMap::new(),
            pools: BTreeMap::new(),
        }
    }
}

impl Config {
    pub fn pool_sizes(&self) -> BTreeMap<String, u32> {
        self.pools.iter().map(|(name, size)| (name.to_lowercase(), size.get())).collect()
    }

    pub fn load(path: &Path) -> Result<Self> {
        match std::fs::read(path) {
            Ok(bytes) => parse(&path.display().to_string(), &bytes),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(Error::storage(format_args!("read {}", path.display()), cause)),
        }
    }
}

pub fn config_schema() -> schemars::Schema {
    schemars::schema_for!(Config)
}

/// The hosts that a command reaches. Clients read these, since no engine need run on this side.
pub fn remote_hosts(home: &Home) -> Result<BTreeMap<String, HostSettings>> {
    let mut hosts = Config::load(&home.config_file())?.hosts;
    hosts.retain(|_, host| !host.command.is_empty());
    Ok(hosts)
}

pub fn web_hosts(home: &Home) -> Result<Vec<String>> {
    Ok(Config::load(&home.config_file())?.web_hosts)
}

pub fn remote_host(home: &Home, name: &str) -> Result<HostSettings> {
    let mut hosts = remote_hosts(home)?;
    let name = text::one_line(name, 60);
    let hint = format!(
        r#"Add [hosts.{name}] with command = ["ssh", "{name}"] to {}."#,
        home.config_file().display()
    );
    let missing = || {
        Error::new(
            ErrorCode::NotFound,
            format!("There is no host called `{name}` that has a `command`"),
            hint,
        )
    };
    hosts.remove(&name).ok_or_else(missing)
}

/// Reads a TOML file as people save it. An error names the file and the line.
pub fn parse<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T> {
    let hint = "Fix that line; docs/configuration.md lists the keys. Nothing was changed.";
    let broken = |message: String| Error::new(ErrorCode::InvalidConfig, message, hint);
    let text = text::decode(bytes).map_err(|why| broken(format!("{name} is {why}")))?;
    toml::from_str(&text).map_err(|cause: toml::de::Error| {
        let at = cause.span().map_or(0, |span| span.start).min(text.trim_end().len());
        let line = text.as_bytes()[..at].iter().filter(|byte| **byte == b'\n').count();
        let quoted = text::one_line(text.lines().nth(line).unwrap_or_default(), 60);
        let why = cause
            .message()
            .replace("invalid type: ", "found ")
            .replace("invalid value: ", "found ")
            .replace("unknown variant", "found")
            .replace("expected a sequence", r#"expected a list, such as ["one"] or ["one", "two"]"#)
            .replace("expected a map", "expected a table")
            .replace("a nonzero u32", "a whole number, 1 or more")
            .replace("u32", "a whole number");
        broken(format!("{name}, line {} (`{quoted}`): {why}", line + 1))
    })
}
