//! Runs `gh` or `glab` as the user would, with nobody there to answer a prompt.

use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;

use coppice_core::pull_request::Site;
use coppice_core::{Error, ErrorCode, Forge, Result, backlog, text};
use serde_json::Value;

use crate::environment::Environment;
use crate::support::running_time;

const QUIET: [(&str, &str); 5] = [
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GLAB_CHECK_UPDATE", "false"),
    ("GLAB_NO_PROMPT", "1"),
    ("NO_COLOR", "1"),
];

pub struct Tool<'a> {
    pub(super) forge: Forge,
    name: &'static str,
    program: PathBuf,
    environment: &'a Environment,
    root: PathBuf,
}

pub(super) fn parse(printed: &str) -> Result<Vec<Value>> {
    let unreadable =
        |why| Error::new(ErrorCode::Git, format!("The forge's reply cannot be read: {why}"), "Try again.");
    backlog::json_values(printed).map_err(unreadable)
}

impl<'a> Tool<'a> {
    pub fn find(forge: Forge, environment: &'a Environment, root: &Path) -> Result<Self> {
        let (name, maker) = if forge == Forge::Gitlab { ("glab", "GitLab") } else { ("gh", "GitHub") };
        let missing = |_| {
            let hint = format!("Install the {maker} CLI and run `{name} auth login`, then try again.");
            Error::new(
                ErrorCode::Unsupported,
                format!("Working with {maker} needs `{name}`, which was not found"),
                hint,
            )
        };
        let program = which::which_in(name, environment.get("PATH"), root).map_err(missing)?;
        Ok(Self { forge, name, program, environment, root: root.into() })
    }

    pub(super) fn failure(&self, why: &str) -> Error {
        let hint = format!("Check your connection, and `{} auth status`.", self.name);
        Error::new(ErrorCode::Git, format!("`{}` failed: {}", self.name, text::one_line(why, 600)), hint)
    }

    pub(super) async fn output(&self, arguments: &[&str]) -> Result<Output> {
        let mut command = tokio::process::Command::new(&self.program);
        command.args(arguments).env_clear().envs(&self.environment.variables).envs(QUIET);
        command.env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY");
        command.current_dir(&self.root).stdin(Stdio::null()).kill_on_drop(true);
        let output = running_time::timeout(Duration::from_secs(120), command.output()).await;
        output
            .ok_or_else(|| self.failure("it did not end in two minutes"))?
            .map_err(|cause| self.failure(&cause.to_string()))
    }

    pub(super) async fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.output(arguments).await?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(self.failure(&String::from_utf8_lossy(&output.stderr))),
        }
    }

    pub(super) async fn api(&self, site: &Site, arguments: &[&str]) -> Result<String> {
        self.run(&[&["api", "--hostname", &site.host], arguments].concat()).await
    }

    /// The value under `key` in the reply's data. An error about one pull request does not spoil the rest.
    pub(super) async fn graphql(&self, site: &Site, query: &str, key: &str) -> Result<Value> {
        let output = self
            .output(&["api", "--hostname", &site.host, "graphql", "-f", &format!("query={query}")])
            .await?;
        let mut reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        match reply.pointer_mut(&format!("/data/{key}")).map(Value::take) {
            Some(data @ Value::Object(_)) => Ok(data),
            _ if !output.status.success() => Err(self.failure(&String::from_utf8_lossy(&output.stderr))),
            _ => Err(self.failure(
                reply["errors"][0]["message"].as_str().unwrap_or(&format!("{} was not found", site.path)),
            )),
        }
    }
}
