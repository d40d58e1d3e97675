//! Asks the user's login shell for its variables, as they are at a prompt in some folder.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use coppice_core::{Error, ErrorCode, Result};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::Mutex;

use super::Variables;

const PATIENCE: Duration = Duration::from_secs(10);
/// Long enough to serve one listing of agents and the request after it, short enough to notice an edit.
const FRESH: Duration = Duration::from_secs(30);
/// Stands before and after the variables, since a profile may print anything.
const MARK: &str = "coppice-variables";

struct Asked {
    at: Instant,
    question: (Variables, PathBuf),
    answer: Result<Variables>,
}

/// `start` is what the shell itself is started with.
pub(super) async fn variables(start: Variables, folder: &Path) -> Result<Variables> {
    static LAST: Mutex<Option<Asked>> = Mutex::const_new(None);
    let question = (start, if folder.is_dir() { folder } else { Path::new("/") }.to_owned());
    let mut last = LAST.lock().await;
    if let Some(asked) =
        last.as_ref().filter(|asked| asked.question == question && asked.at.elapsed() < FRESH)
    {
        return asked.answer.clone();
    }
    let ask_twice = async {
        // An interactive profile may give way to tmux or another shell, and never run the command.
        match ask(&question.0, &question.1, &["-l", "-i"]).await {
            None => ask(&question.0, &question.1, &["-l"]).await,
            found => found,
        }
    };
    let hint = "Check that `$SHELL -l -i -c env` ends by itself, or use `coppice` from a terminal.";
    let answer = match tokio::time::timeout(PATIENCE, ask_twice).await {
        Ok(Some(variables)) => Ok(variables),
        Ok(None) => {
            Err(Error::new(ErrorCode::Unsupported, "Your login shell did not give its variables", hint))
        }
        Err(_) => Err(Error::new(ErrorCode::Timeout, "Your shell's profile took over 10 seconds", hint)),
    };
    *last = Some(Asked { at: Instant::now(), question, answer: answer.clone() });
    answer
}

/// Ends what a profile that hangs has started.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            // It fails when nothing is left, which is the usual case.
            kill_process_group(leader, Signal::KILL).ok();
        }
    }
}

async fn ask(start: &Variables, folder: &Path, flags: &[&str]) -> Option<Variables> {
    let shell = Path::new(start.get("SHELL")?);
    // direnv and mise set a folder's variables just before each prompt.
    let prompt = match shell.file_name()?.to_str()? {
        "bash" => r#"for hook in "${PROMPT_COMMAND[@]}"; do eval "$hook"; done; "#,
        "zsh" => "for hook in $precmd_functions; do $hook; done; ",
        "fish" => "emit fish_prompt; ",
        _ => "",
    };
    let script = format!(r"{prompt}printf '\0{MARK}\0'; /usr/bin/env -0; printf '{MARK}\0'");
    let mut command = tokio::process::Command::new(shell);
    command.args(flags).args(["-c", &script]).current_dir(folder).env_clear().envs(start).env("PWD", folder);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
    let mut child = command.spawn().ok()?;
    let mut group = Group(child.id().and_then(|id| Pid::from_raw(id as i32)));

    let mut fields = BufReader::new(child.stdout.take()?).split(0);
    while fields.next_segment().await.ok()?? != MARK.as_bytes() {}
    let mut variables = Variables::new();
    loop {
        let field = String::from_utf8(fields.next_segment().await.ok()??).unwrap_or_default();
        if field == MARK {
            // An ssh-agent that it started is named in those variables.
            group.0 = None;
            return Some(variables);
        }
        variables.extend(field.split_once('=').map(|(name, value)| (name.into(), value.into())));
    }
}
