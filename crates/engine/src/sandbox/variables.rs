//! The environment variables of a program in a sandbox.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use coppice_api::env;
use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Result};

use super::{COMMANDS_HOME, ForAgent, INSIDE};
use crate::support::files;

pub(super) fn is_hosts(variable: &str) -> bool {
    ["PATH", "HOME", "SHELL", "TMPDIR", env::HOME].contains(&variable)
}

/// A program's variables, of which later ones outrank earlier ones. `given` are those that it would have on the host.
pub(super) fn variables_for(
    sandbox: &Sandbox,
    lent: impl IntoIterator<Item = (String, String)>,
    given: Vec<(String, String)>,
    run: Option<&ForAgent<'_>>,
) -> Vec<(String, String)> {
    let basics = [
        ("HOME", COMMANDS_HOME),
        ("TERM", "xterm-256color"),
        ("COLORTERM", "truecolor"),
        ("LANG", "C.UTF-8"),
    ];
    let mut variables = Vec::from(basics.map(|(name, value)| (name.to_owned(), value.to_owned())));
    variables.extend(lent);
    variables.extend(sandbox.env.clone().unwrap_or_default());
    let folder_variable = run.and_then(|run| run.agent.cli).map(|cli| cli.about().folder.0);
    variables
        .extend(given.into_iter().filter(|(name, _)| !is_hosts(name) && Some(&**name) != folder_variable));
    variables.push((env::HOME.into(), INSIDE.into()));
    variables
}

pub(super) fn write_variables(file: &Path, variables: &[(String, String)]) -> Result<()> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let line =
        |(name, value): &(String, String)| format!("export {name}={}\n", coppice_git::files::quote(value));
    files::write(file, variables.iter().filter(|(name, _)| is_name(name)).map(line).collect::<String>())?;
    let private = std::fs::set_permissions(file, std::fs::Permissions::from_mode(0o600));
    private.map_err(|cause| Error::storage("write a sandbox's variables", cause))
}
