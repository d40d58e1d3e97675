//! Agents: named ways to launch a CLI. What is known of each real CLI is in its own file, behind
//! [`Cli`]. So is the Agent Client Protocol. Any other program is a custom agent, and has none.
//!
//! MCP, hooks and instructions are injected per launch. The user's settings are never edited.

pub mod acp;
mod claude;
mod claude_settings;
mod cli;
mod codex;
mod gemini;
pub(crate) mod limits;
mod locate;
pub(crate) mod menu;
mod opencode;
mod presets;
pub mod profile;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use cli::*;
use coppice_core::{Error, ErrorCode, Mode, Result, text};
pub(crate) use locate::{Located, shebang};

use self::presets::{PRESETS, Preset};
use self::profile::Profile;
use crate::config::Config;
use crate::environment::Environment;

/// The sample project's agent.
pub const SCRIPTED: &str = "scripted";

/// A read-only look-up by the usual agent, unless the user has defined an agent of this name.
pub(crate) const EXPLORE: &str = "explore";
/// The agent that judges, if the user has defined one of this name.
pub(crate) const JUDGE: &str = "judge";

const CLIS: [&dyn Cli; 4] = [&claude::Claude, &codex::Codex, &gemini::Gemini, &opencode::OpenCode];

pub fn cli(name: &str) -> Option<&'static dyn Cli> {
    CLIS.into_iter().find(|cli| cli.about().name == name)
}

#[derive(Clone)]
pub(crate) struct Agent {
    pub name: String,
    /// Whose settings and sign-in it uses.
    pub cli: Option<&'static dyn Cli>,
    pub preset: Option<&'static Preset>,
    /// The program and its configured arguments.
    pub argv: Vec<String>,
    /// How much of `argv` is the command itself, as in `npx some-cli`.
    pub command_length: usize,
    pub env: BTreeMap<String, String>,
    pub mode: Mode,
    pub model: Option<String>,
    /// What it inherits, beneath its own `env`.
    inherited: Arc<Environment>,
    reports_cost: bool,
    coppice: PathBuf,
}

pub(crate) fn names(config: &Config) -> Vec<&str> {
    let mut names: Vec<_> = CLIS.iter().map(|cli| cli.about().name).collect();
    names.extend(
        config.agents.keys().map(String::as_str).filter(|name| cli(name).is_none() && *name != SCRIPTED),
    );
    names.extend(PRESETS.keys().map(String::as_str).filter(|name| !config.agents.contains_key(*name)));
    names.push(SCRIPTED);
    names
}

/// Whether the agent is worth listing only if it is installed.
pub(crate) fn is_optional(name: &str, config: &Config) -> bool {
    PRESETS.contains_key(name) && !config.agents.contains_key(name) && config.default_agent != name
}

impl Agent {
    /// `coppice` is the program that plays the scripted agent.
    pub fn named(name: &str, config: &Config, coppice: &Path) -> Result<Self> {
        let known = names(config);
        if !known.contains(&name) {
            let hint =
                format!("Use one of {}, or define it under [agents] in config.toml.", known.join(", "));
            return Err(Error::new(
                ErrorCode::UnknownAgent,
                format!("There is no agent called `{}`", text::one_line(name, 60)),
                hint,
            ));
        }
        let settings = config.agents.get(name).cloned().unwrap_or_default();
        let broken = |problem: &str, hint: &str| {
            Error::new(ErrorCode::InvalidConfig, format!("[agents.{name}] in config.toml {problem}"), hint)
        };
        let cli = cli(settings.cli.as_deref().unwrap_or(name));
        if cli.is_none() && settings.cli.is_some() {
            return Err(broken("has an unknown `cli`", "Use claude, codex, gemini or opencode."));
        }
        // An agent with a command of its own is the user's, whatever its name.
        let preset = PRESETS.get(name).filter(|_| cli.is_none() && settings.command.is_empty());
        let mode = preset.map_or(settings.mode, |preset| preset.mode);
        if mode == Mode::Acp
            && settings.command.is_empty()
            && cli.is_some_and(|cli| cli.about().acp.is_none())
        {
            return Err(broken(
                "needs an adapter for the mode `acp`",
                "Set `command` to the adapter's program.",
            ));
        }
        let mut argv = match (settings.command, cli) {
            (command, _) if !command.is_empty() => command,
            _ if let Some(preset) = preset => preset.command.clone(),
            (_, Some(cli)) => vec![cli.about().name.into()],
            _ if name == SCRIPTED => {
                vec![coppice.display().to_string(), "scripted".into(), "{prompt_file}".into()]
            }
            _ => {
                return Err(broken(
                    "has no `command`",
                    r#"Add one, such as command = ["my-agent", "{prompt_file}"]."#,
                ));
            }
        };
        let command_length = argv.len();
        argv.extend(settings.args);
        if let Some(acp) = cli.and_then(|cli| cli.about().acp).filter(|_| mode == Mode::Acp)
            && !argv.iter().any(|argument| argument == acp)
        {
            argv.push(acp.into());
        }
        Ok(Self {
            name: name.into(),
            cli,
            preset,
            argv,
            command_length,
            env: settings.env,
            inherited: Arc::default(),
            mode,
            model: settings.model,
            reports_cost: settings.reports_cost,
            coppice: coppice.into(),
        })
    }

    /// The same agent, as it would run in this environment.
    pub fn within(self, inherited: &Arc<Environment>) -> Self {
        Self { inherited: inherited.clone(), ..self }
    }

    pub fn label(&self) -> String {
        match self.cli.map(Cli::about) {
            Some(about) if about.name == self.name => about.label.into(),
            _ if self.name == SCRIPTED => "Scripted sample agent (no model)".into(),
            _ => self.preset.map_or(&self.name, |preset| &preset.label).clone(),
        }
    }

    /// How Coppice launches it and hears from it. A custom agent has none.
    pub fn driver(&self) -> Option<&'static dyn Cli> {
        if self.mode == Mode::Acp { Some(&acp::Acp) } else { self.cli }
    }

    /// The mode of a task that was asked to run in `wanted`.
    pub fn mode_for(&self, wanted: Mode) -> Mode {
        match (wanted, self.mode) {
            (Mode::Print, _) => Mode::Print,
            (_, Mode::Acp) => Mode::Acp,
            _ => Mode::Interactive,
        }
    }

    pub fn menu(&self, screen: &str) -> Option<menu::Menu> {
        self.driver()
            .map_or_else(|| menu::numbered(screen, None, menu::Keys::NumberAndEnter), |cli| cli.menu(screen))
    }

    /// For work that nobody watches. A custom agent has only the mode that it was given.
    pub fn unattended_mode(&self) -> Mode {
        if self.driver().is_some() { Mode::Print } else { self.mode }
    }

    pub fn takes_model(&self) -> bool {
        self.driver().is_some() || self.argv.iter().any(|argument| argument.contains("{model}"))
    }

    pub fn reports_cost(&self, mode: Mode) -> bool {
        self.cli
            .filter(|_| self.mode != Mode::Acp)
            .map_or(self.reports_cost, |cli| mode == Mode::Print && cli.about().reports_cost)
    }

    /// `checkout` is the top of the user's.
    pub fn profile(&self, checkout: &Path) -> Profile {
        let mut variables = self.inherited.variables.clone();
        variables.extend(self.env.clone());
        let folder = self.cli.map_or(("HOME", ""), |cli| cli.about().folder);
        Profile { args: self.argv[1..].to_vec(), variables, folder, checkout: checkout.into() }
    }

    /// `None` for a custom agent, of which nothing is known.
    pub fn guard(&self, checkout: &Path) -> Result<Option<Guard>> {
        self.cli.map(|cli| cli.guard(&self.profile(checkout))).transpose()
    }

    /// A variable as this agent will see it on the host.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned().or_else(|| self.inherited.get(name).map(str::to_owned))
    }

    /// The CLI's own folder: `variable` as this agent will see it, or else `usual` in its home.
    pub fn folder(&self) -> PathBuf {
        let seen = |name: &str| self.variable(name);
        let (variable, usual) = self.cli.map_or(("HOME", ""), |cli| cli.about().folder);
        seen(variable).map_or_else(|| Path::new(&seen("HOME").unwrap_or_default()).join(usual), PathBuf::from)
    }

    pub fn one_time_step(&self) -> Option<OneTimeStep> {
        self.driver()?.one_time_step(&self.folder(), &self.coppice)
    }

    /// Finds its program, and checks that any one-time step has been done.
    pub async fn ready(&self, folders: &[&Path]) -> Result<Located> {
        let located = locate::program(self, folders).await?;
        match self.one_time_step() {
            Some(step) if step.is_agreed() && !step.is_done() => {
                step.files.iter().try_for_each(|(path, text)| crate::support::files::write(path, text))?;
                Ok(located)
            }
            Some(step) if !step.is_done() => {
                let message = format!("{} needs a one-time step. {}.", self.label(), step.explanation);
                Err(Error::new(
                    ErrorCode::Unsupported,
                    message,
                    format!("To agree, run `coppice setup {}`.", self.name),
                ))
            }
            _ => Ok(located),
        }
    }

    pub async fn locate(&self, folders: &[&Path]) -> Result<Located> {
        locate::program(self, folders).await
    }
}
