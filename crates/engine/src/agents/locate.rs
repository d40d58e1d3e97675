//! Finds an agent's program where the user's own shell would.

use std::io::Read;
use std::path::{Path, PathBuf};

use coppice_core::{Error, ErrorCode, Result};

use super::Agent;

pub struct Located {
    pub program: PathBuf,
    /// The `PATH` that it was found on.
    pub search_path: String,
    /// That is the login shell's, since it was on no other.
    pub is_from_profile: bool,
}

/// A relative path such as `./agent.sh` is looked for in `folders`.
pub async fn program(agent: &Agent, folders: &[&Path]) -> Result<Located> {
    let name = agent.argv.first().map_or("", String::as_str);
    let find = |search_path: String| {
        let mut folders = folders.iter().copied().chain([Path::new("/")]);
        let program = folders.find_map(|folder| which::which_in(name, Some(&search_path), folder).ok())?;
        Some(Located { program, search_path, is_from_profile: false })
    };
    let inherited = agent.inherited.get("PATH").unwrap_or_default().to_owned();
    let mut paths = agent.env.get("PATH").cloned().into_iter().chain([inherited]);
    let mut why = String::new();
    let located = match paths.find_map(find) {
        None if !name.contains('/') => {
            let path = agent.inherited.login_path(folders.last().copied().unwrap_or(Path::new("/"))).await;
            let path = path.inspect_err(|error| why = format!(". {error}, so its PATH was not searched"));
            path.ok().flatten().and_then(find).map(|found| Located { is_from_profile: true, ..found })
        }
        found => found,
    };
    let install =
        agent.cli.map(|cli| format!("Install it with `npm install -g {}`, or set", cli.about().package));
    let install = install.or(agent.preset.map(|preset| format!("Install it ({}), or set", preset.install)));
    let hint = format!(
        r#"{} its full path as `command = ["/path/to/program"]` under [agents.{}] in config.toml."#,
        install.as_deref().unwrap_or("Set"),
        agent.name
    );
    let missing = |message: String| Error::new(ErrorCode::MissingAgent, message, &hint);
    let located = located.ok_or_else(|| {
        missing(format!(
            "The program `{name}` of agent {} was not found, or is not executable{why}",
            agent.name
        ))
    })?;
    match interpreter(&located.program).filter(|interpreter| !Path::new(interpreter).exists()) {
        Some(interpreter) => Err(missing(format!(
            "The interpreter {interpreter:?} of {} was not found",
            located.program.display()
        ))),
        None => Ok(located),
    }
}

fn interpreter(script: &Path) -> Option<String> {
    shebang(script)?.into_iter().next()
}

/// The words of a script's first line.
pub fn shebang(script: &Path) -> Option<Vec<String>> {
    let mut start = Vec::new();
    std::fs::File::open(script).ok()?.take(256).read_to_end(&mut start).ok()?;
    let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?).into_owned();
    Some(
        line.split('\n')
            .next()?
            .split([' ', '\t'])
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect(),
    )
}
