//! Makes a task's worktree and starts its holder. Safe to repeat until a holder claims the run.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::PoisonError;
use std::time::Duration;

use coppice_api::env;
use coppice_core::{Error, ErrorCode, Mode, Receipt, Result, names, template, text};
use coppice_terminal::protocol::Spec;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::Instant;

use super::prompt;
use crate::agents::{Agent, Conversation, Invocation, Launch, Located};
use crate::engine::Engine;
use crate::store::{Checkout, ProjectRow, TaskRow, WAKE_UP, now};

/// Linux refuses an argument of 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;

/// What marks a process as running inside some other agent or terminal.
const INHERITED: [&str; 17] = [
    env::TASK,
    env::TOKEN,
    env::HOLDER,
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "KITTY_",
    "TERM_PROGRAM",
    "TMUX",
    "VTE_VERSION",
    "WEZTERM_",
    "COLUMNS",
    "LINES",
];

pub fn scrub(command: &mut Command) {
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if INHERITED.iter().chain(&coppice_git::REPOSITORY_VARIABLES).any(|prefix| name.starts_with(prefix)) {
            command.env_remove(name);
        }
    }
}

/// False if the task was stopped before its agent could start.
pub async fn launch(engine: &Engine, mut task: TaskRow) -> Result<bool> {
    if task.ending.is_some() {
        return Ok(false);
    }
    let agent = super::agent_of(engine, &task)?;
    let project = engine.store.read().await?.project(&task.project).await?;
    if task.checkout == Checkout::Unmade {
        task = make_worktree(engine, &project, task).await?;
    }
    let located = agent
        .ready(task.search_path.as_deref(), &[Path::new(&task.worktree), Path::new(&project.path)])
        .await?;
    if agent.cli.is_some() {
        tokio::select! {
            () = tokio::time::sleep_until(turn_to_start(engine)?) => {}
            _ = engine.store.until(&task.id, |task| task.ending.is_some()) => {}
        }
    }
    let Some(prompt) = take_prompt(engine, &agent, &task).await? else { return Ok(false) };
    start_holder(engine, &spec(engine, &agent, located, &task, &prompt)?).await?;
    Ok(true)
}

/// Real CLIs that start together trip over their own settings files, and over rate limits.
fn turn_to_start(engine: &Engine) -> Result<Instant> {
    let gap = Duration::from_millis(engine.config()?.start_gap_ms.into());
    let mut next = engine.next_start.lock().unwrap_or_else(PoisonError::into_inner);
    let turn = Instant::now().max(*next);
    *next = turn + gap;
    Ok(turn)
}

async fn make_worktree(engine: &Engine, project: &ProjectRow, mut task: TaskRow) -> Result<TaskRow> {
    // The base is recorded first. A branch found after that is this task's own, from an interrupted try.
    if task.base.is_none() {
        let (repo, target, branch) = (project.repo(), task.target.clone(), task.branch.clone());
        let (tip, branches) = engine.git(move || Ok((repo.tip(&target)?, repo.branches()?))).await?;
        let gone = || {
            Error::new(
                ErrorCode::NotFound,
                format!("The target branch {} no longer exists", task.target),
                "Create it again.",
            )
        };
        let base = task.fork.0.as_ref().map(|fork| fork.head.clone()).or(tip).ok_or_else(gone)?;
        let branch = names::unique(&branch, |name| names::clashes(name, &branches));
        task = engine.store.update(&task.id, |task| (task.base, task.branch) = (Some(base), branch)).await?;
    }
    let (repo, row) = (project.repo(), task.clone());
    engine
        .git(move || {
            let worktree = repo.add_worktree(
                &row.tree().path,
                Some(&row.branch),
                row.base.as_deref().unwrap_or_default(),
            )?;
            row.fork.0.as_ref().map_or(Ok(()), |fork| worktree.lay_out(&fork.files))
        })
        .await?;
    engine.store.update(&task.id, |task| task.checkout = Checkout::Ready).await
}

fn conversation<'a>(agent: &Agent, task: &'a TaskRow) -> Conversation<'a> {
    let forked =
        task.fork.0.as_ref().and_then(|fork| Some((fork.session.as_deref()?, fork.transcript.as_deref())));
    match (agent.cli, task.session.as_deref(), forked) {
        (Some(_), Some(session), _) => Conversation::Resume(session),
        (Some(_), None, Some((session, transcript))) => Conversation::Fork { session, transcript },
        _ => Conversation::New,
    }
}

/// Composes the prompt, and records that the waiting messages went with it.
async fn take_prompt(engine: &Engine, agent: &Agent, task: &TaskRow) -> Result<Option<String>> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    if task.ending.is_some() {
        return Ok(None);
    }
    let mut messages = tx.messages(&task.id).await?;
    for message in messages.iter_mut().filter(|message| message.is_unsent()) {
        message.sent_at = Some(now());
        task.seen.awaiting.push(message.id);
        tx.receipt(&task, message, Receipt::Queued, None).await?;
    }
    let is_new = |id: &i64| task.seen.awaiting.contains(id);
    let prompt = if let Conversation::Resume(_) = conversation(agent, &task) {
        messages.retain(|message| is_new(&message.id));
        prompt::resumed(&messages)
    } else {
        let is_stale = |text: &str| [WAKE_UP, prompt::REMINDER, prompt::CARRY_ON].contains(&text);
        messages.retain(|message| {
            is_new(&message.id) || (message.receipt != Receipt::Withdrawn && !is_stale(&message.text))
        });
        prompt::whole(&task, agent.cli.is_some(), &tx.prompt(&task.id).await?, &messages)
    };
    tx.save(&mut task).await?;
    tx.commit().await?;
    Ok(Some(prompt))
}

/// Where prompts are kept. The agent may read it.
pub fn files(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.task(&task.id).join("prompts")
}

pub fn write_file(path: &Path, text: &str) -> Result<()> {
    let written =
        std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| std::fs::write(path, text));
    written.map_err(|cause| Error::storage(format_args!("write {}", path.display()), cause))
}

fn spec(engine: &Engine, agent: &Agent, located: Located, task: &TaskRow, prompt: &str) -> Result<Spec> {
    let (files, coppice) = (files(engine, task), engine.program.display().to_string());
    let file = files.join(format!("run-{}.md", task.run));
    write_file(&file, prompt)?;
    let inline = Some(text::inert(prompt))
        .filter(|text| text.len() <= LONGEST_ARGUMENT)
        .unwrap_or_else(|| prompt::by_file(&file));
    let (file, model) = (file.display().to_string(), task.model.as_deref());

    let values = [("prompt", inline.as_str()), ("prompt_file", &file), ("model", model.unwrap_or_default())];
    let mut argv = vec![located.program.display().to_string()];
    argv.extend(agent.argv.iter().skip(1).map(|argument| template::fill(argument, &values)));
    let mut call = Invocation::default();
    if let Some(cli) = agent.cli {
        let (conversation, worktree) = (conversation(agent, task), Path::new(&task.worktree));
        let launch = Launch {
            mode: task.mode,
            model,
            conversation,
            prompt: inline.trim_end(),
            worktree,
            files: &files,
            coppice: &coppice,
        };
        call = cli.invoke(&launch);
        call.files.iter().try_for_each(|(path, text)| write_file(path, text))?;
        argv.append(&mut call.args);
        if task.mode == Mode::Print {
            argv.splice(..0, [&coppice, "relay", cli.about().name, &file, "--"].map(str::to_owned));
        }
    }

    let bin = engine.program.parent().unwrap_or(&engine.program).display();
    let own = [
        ("PATH", format!("{bin}:{}", located.search_path)),
        (env::HOME, engine.home.data().display().to_string()),
        (env::TASK, task.id.0.clone()),
        (env::TOKEN, task.token.clone()),
    ];
    let revive = [&coppice, "serve", "--detach"].map(str::to_owned).to_vec();
    Ok(Spec {
        argv,
        cwd: task.tree().path,
        env: agent
            .env
            .clone()
            .into_iter()
            .chain(call.env)
            .chain(own.map(|(name, value)| (name.into(), value)))
            .collect(),
        folder: engine.home.run(&task.id, task.run),
        socket: engine.home.holder_socket(&task.id, task.run),
        titles: call.titles,
        unwatched: [&revive[..], &["--if-crashed".into()]].concat(),
        revive,
    })
}

pub async fn start_holder(engine: &Engine, spec: &Spec) -> Result<()> {
    let mut command = Command::new(&engine.program);
    scrub(command.arg("hold").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()));
    let start = async {
        let (mut holder, mut complaint) = (command.spawn()?, String::new());
        if let (Some(mut input), Some(mut output)) = (holder.stdin.take(), holder.stdout.take()) {
            input.write_all(&serde_json::to_vec(spec)?).await?;
            drop(input);
            // The holder closes its output once it is listening.
            output.read_to_string(&mut complaint).await?;
        }
        if complaint.is_empty() { Ok(()) } else { Err(std::io::Error::other(complaint)) }
    };
    start.await.map_err(|cause| Error::storage("start the agent's holder", cause))
}
