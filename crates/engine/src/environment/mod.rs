//! A task's environment: that of whoever created it. Its agent, its commands, its hooks and its shell all get
//! this one, and never the engine's, which may be another project's.

mod login;
mod python;
pub mod stored;
pub mod tool_folders;
mod worktree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use coppice_api::env;
use coppice_api::wire::Origin;
use coppice_core::{Result, paths};
use coppice_platform::{System, folders};
pub use python::overlay as overlay_virtual_environment;
use serde::{Deserialize, Serialize};
pub use worktree::{shared, side_folder};

pub type Variables = BTreeMap<String, String>;

/// It holds keys, so it has no `Debug`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Environment {
    pub variables: Variables,
    /// The user's own checkouts, in each spelling that a variable may use.
    pub checkouts: Vec<PathBuf>,
    #[serde(skip)]
    login_path: tokio::sync::OnceCell<Result<Option<String>>>,
}

/// What marks a process as running inside some other task, agent or terminal. Each is the start of a name.
const OF_ANOTHER_PROGRAM: [&str; 20] = [
    env::TASK,
    env::PHASE,
    env::TOKEN,
    env::HOLDER,
    env::INPUTS,
    env::SHARED,
    "COPPICE_PORT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "DIRENV_",
    "KITTY_",
    "TERM_PROGRAM",
    "TMUX",
    "VTE_VERSION",
    "WEZTERM_",
];
const OF_ANOTHER_TERMINAL: [&str; 9] =
    ["TERM", "COLORTERM", "COLUMNS", "LINES", "GPG_TTY", "PWD", "OLDPWD", "SHLVL", "_"];

/// What a desktop session gives every program, whatever its project. One that ends in `_` is the start of a name.
const OF_THE_SESSION: &str = "HOME USER LOGNAME SHELL ZDOTDIR TMPDIR TZ LANG LANGUAGE LC_ XDG_ DISPLAY WAYLAND_DISPLAY XAUTHORITY \
    DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY";

pub fn is_inherited_by_mistake(name: &str) -> bool {
    OF_ANOTHER_TERMINAL.contains(&name)
        || OF_ANOTHER_PROGRAM
            .iter()
            .chain(&coppice_git::REPOSITORY_VARIABLES)
            .any(|start| name.starts_with(start))
}

fn session(mut variables: Variables) -> Variables {
    let is_listed = |name: &str| {
        OF_THE_SESSION
            .split_whitespace()
            .any(|known| name == known || (known.ends_with('_') && name.starts_with(known)))
    };
    variables.retain(|name, _| is_listed(name));
    variables.insert("PATH".into(), folders::full_search_path(System::CURRENT, None));
    variables
}

/// A `PATH` for a program that was started without the user's, and why it lacks the login shell's if it does.
pub async fn login_search_path() -> (String, Option<coppice_core::Error>) {
    let start = env::variables();
    let home = start.get("HOME").map(PathBuf::from).unwrap_or_default();
    let asked = login::variables(start, &home).await;
    let from_shell = asked.as_ref().ok().and_then(|variables| variables.get("PATH"));
    (folders::full_search_path(System::CURRENT, from_shell.map(String::as_str)), asked.err())
}

impl Environment {
    fn new(mut variables: Variables, mut checkouts: Vec<PathBuf>) -> Self {
        // A checkout that was entered through a link is spelled that way in what its shell has set.
        let spelled = variables.get("PWD").into_iter().flat_map(|folder| Path::new(folder).ancestors());
        let links: Vec<_> = spelled
            .filter(|folder| folder.canonicalize().is_ok_and(|real| checkouts.contains(&real)))
            .collect();
        checkouts.extend(links.into_iter().map(Path::to_owned));
        // One checkout may be inside another.
        checkouts.sort_by(|left, right| right.cmp(left));
        checkouts.dedup();
        variables.retain(|name, _| !is_inherited_by_mistake(name));
        Self { variables, checkouts, ..Self::default() }
    }

    /// A command's own. The window, and a request from another machine, have none that suits the project,
    /// and get what the login shell has in `folder`.
    pub async fn of_request(origin: &Origin, folder: &Path, checkouts: Vec<PathBuf>) -> Result<Self> {
        let given = origin.environment.clone().map(|given| given.0);
        // Whatever was started from a terminal may have some other project's variables.
        let is_from_desktop = given.as_ref().is_some_and(|given| !given.contains_key("TERM"));
        let is_window = origin.is_window || given.is_none();
        let mut variables = given.unwrap_or_else(env::variables);
        if is_window && variables.contains_key("SHELL") {
            let start = if is_from_desktop { variables } else { session(variables) };
            variables = login::variables(start, folder).await?;
        }
        Ok(Self::new(variables, checkouts))
    }

    /// The `PATH` that the user's profile sets, if they have a shell.
    pub async fn login_path(&self, folder: &Path) -> Result<Option<String>> {
        if !self.variables.contains_key("SHELL") {
            return Ok(None);
        }
        let ask = async || Ok(login::variables(self.variables.clone(), folder).await?.remove("PATH"));
        self.login_path.get_or_init(ask).await.clone()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// `text` with each path into one of the user's checkouts made a path into `worktree`. Paths into the
    /// first folder of `also` go to its second.
    pub fn redirect(&self, text: &str, worktree: &Path, also: Option<(&Path, &Path)>) -> String {
        let moves: Vec<_> = also
            .into_iter()
            .chain(self.checkouts.iter().map(|checkout| (checkout.as_path(), worktree)))
            .collect();
        // A worktree may itself be inside a checkout, so each is marked first and filled in after.
        let mark = |number: usize| format!("\0{number}\0");
        let mut text = text.to_owned();
        for (number, (from, _)) in moves.iter().enumerate() {
            text = paths::redirect(&text, &from.to_string_lossy(), &mark(number));
        }
        for (number, (_, to)) in moves.iter().enumerate() {
            text = text.replace(&mark(number), &to.to_string_lossy());
        }
        text
    }
}
