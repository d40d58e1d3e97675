//! Finds an agent's program where the user's own shell would.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use coppice_core::{Error, ErrorCode, Result};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::Mutex;

use super::Agent;

const PROFILE_TIMEOUT: Duration = Duration::from_secs(10);
/// Long enough to serve one listing of agents, short enough to notice a new install.
const PROFILE_FRESH: Duration = Duration::from_secs(30);

pub struct Located {
    pub program: PathBuf,
    /// The `PATH` that it was found on, and that it runs with.
    pub search_path: String,
}

/// A relative path such as `./agent.sh` is looked for in `folders`.
pub async fn program(agent: &Agent, asker_path: Option<&str>, folders: &[&Path]) -> Result<Located> {
    let name = agent.argv.first().map_or("", String::as_str);
    let find = |search_path: String| {
        let mut folders = folders.iter().copied().chain([Path::new("/")]);
        let program = folders.find_map(|folder| which::which_in(name, Some(&search_path), folder).ok())?;
        Some(Located { program, search_path })
    };
    let own = std::env::var("PATH").ok();
    let mut paths =
        agent.env.get("PATH").cloned().into_iter().chain(asker_path.map(str::to_owned)).chain(own);
    let mut why = String::new();
    let located = match paths.find_map(find) {
        None if !name.contains('/') => {
            profile_path().await.inspect_err(|slow| why = format!(" ({slow})")).ok().flatten().and_then(find)
        }
        found => found,
    };
    let install =
        agent.cli.map(|cli| format!("Install it with `npm install -g {}`, or set", cli.about().package));
    let hint = format!(
        "{} `command` under [agents.{}] in config.toml to its full path.",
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

/// An app started from a desktop icon has a bare `PATH`; the user's is set by their shell's profile.
async fn profile_path() -> Result<Option<String>, &'static str> {
    type Answer = Result<Option<String>, &'static str>;
    static LAST: Mutex<Option<(Instant, Answer)>> = Mutex::const_new(None);
    let mut last = LAST.lock().await;
    if let Some((_, answer)) = last.as_ref().filter(|(at, _)| at.elapsed() < PROFILE_FRESH) {
        return answer.clone();
    }
    let asked = tokio::time::timeout(PROFILE_TIMEOUT, ask_shell()).await;
    let answer = asked.map_err(|_| "your shell's profile took over 10 seconds, so its PATH was not searched");
    last.insert((Instant::now(), answer)).1.clone()
}

async fn ask_shell() -> Option<String> {
    let mut shell = tokio::process::Command::new(std::env::var_os("SHELL")?);
    shell
        .args(["-l", "-i", "-c", "echo; /usr/bin/env"])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut shell = shell.kill_on_drop(true).spawn().ok()?;
    let mut lines = BufReader::new(shell.stdout.take()?).split(b'\n');
    loop {
        if let Some(path) = lines.next_segment().await.ok()??.strip_prefix(b"PATH=") {
            return String::from_utf8(path.to_vec()).ok();
        }
    }
}
