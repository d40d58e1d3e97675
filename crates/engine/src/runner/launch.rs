//! Makes a task's worktree and starts its holder. Safe to repeat until a holder claims the run.

use std::path::{Path, PathBuf};

use coppice_api::env;
use coppice_core::{Mode, Purpose, Receipt, Result, Sender, template, text};
use coppice_git::AgentGit;
use coppice_pod::Reserved;
use coppice_terminal::protocol::Spec;
use tokio::sync::OwnedMutexGuard;

use super::{decided, inputs, prompt, retry, transcript, turns};
use crate::agents::profile::{self, Profile};
use crate::agents::{Agent, Conversation, Invocation, Launch, Located};
use crate::engine::{Engine, explain};
use crate::environment;
use crate::environment::Variables;
use crate::jobs::Job;
use crate::jobs::holder;
use crate::sandbox::{self, ForAgent, Program};
use crate::store::{Checkout, TaskRow, Tx, WAKE_UP, now};
use crate::support::OrWarn;
use crate::workspace;

/// Linux refuses an argument of 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;

enum Start {
    OnHost(Located),
    Confined(Program),
}

#[derive(PartialEq)]
pub enum Launched {
    Started,
    /// The task was stopped before its agent could start.
    Stopped,
    /// With the reason.
    NoPod(String),
}

/// Other tasks wait for as long as `trusting` is held.
pub async fn launch(
    engine: &Engine,
    task: TaskRow,
    trusting: &mut Option<OwnedMutexGuard<()>>,
) -> Result<Launched> {
    if task.run.ending.is_some() {
        return Ok(Launched::Stopped);
    } else if !task.composition.runs_in_pods() {
        return Box::pin(start(engine, task, None, trusting)).await;
    }
    let mut tries_left = 3;
    loop {
        let reserved = tokio::select! {
            reserved = sandbox::pod::reserve(engine, &task, sandbox::pod::AGENT) => reserved,
            _ = engine.store.until(&task.id, |task| task.run.ending.is_some()) => return Ok(Launched::Stopped),
        };
        let reserved = match reserved {
            Ok(reserved) => reserved,
            Err(trouble) => return Ok(Launched::NoPod(super::pod::reason(trouble))),
        };
        match Box::pin(start(engine, engine.store.task(&task.id).await?, Some(reserved), trusting)).await {
            Err(error) if sandbox::pod::is_interruption(&error) && tries_left > 0 => tries_left -= 1,
            launched => return launched,
        }
    }
}

async fn start(
    engine: &Engine,
    mut task: TaskRow,
    reserved: Option<Reserved>,
    trusting: &mut Option<OwnedMutexGuard<()>>,
) -> Result<Launched> {
    let agent = super::agent_within(engine, &task)?;
    let project = engine.store.read().await?.project(&task.project).await?;
    if task.workspace.checkout == Checkout::Unmade {
        task = Box::pin(workspace::make(engine, &project, task)).await?;
    } else {
        let worktree = task.tree();
        let branch = task.workspace.branch.clone();
        let clear = move || workspace::locks::clear_stale(&worktree, &branch, || false);
        engine.git(clear).await.or_warn("clear a worktree's locks");
        task = Box::pin(retry::bring_up_to_date(engine, &project, task)).await?;
    }
    let pod = match reserved {
        Some(reserved) => tokio::select! {
            pod = Box::pin(super::pod::prepare(engine, &task, reserved)) => Some(pod?),
            _ = engine.store.until(&task.id, |task| task.run.ending.is_some()) => return Ok(Launched::Stopped),
        },
        None => None,
    };
    let root = &project.repo().root;
    let start = match task.composition.confinement() {
        Some(sandbox) => Start::Confined(Program::find(engine, &agent, sandbox, root).await?),
        None => Start::OnHost(agent.ready(&[Path::new(&task.workspace.path), root]).await?),
    };
    let profile = agent.profile(&project.repo_at(task.place.checkout.as_deref()).root);
    if agent.driver().is_some() {
        tokio::select! {
            turn = turns::await_turn(engine, &agent, &profile, &task) => *trusting = turn?,
            _ = engine.store.until(&task.id, |task| task.run.ending.is_some()) => {}
        }
    }
    if task.session.is_some() && task.transcript.as_ref().is_some_and(|path| !Path::new(path).exists()) {
        task = start_afresh(engine, &task).await?;
    }
    let mut own = inputs::lay_out(engine, &task, &files(engine, &task)).await?;
    if !own.is_empty() {
        own += &decided::for_prompt(&mut engine.store.read().await?, &task).await?;
    }
    let Some(prompt) = take_prompt(engine, &agent, &task, &own).await? else { return Ok(Launched::Stopped) };
    crate::support::failpoint::reach(&engine.home, "before-start");
    let budget_usd = crate::compose::allowance::reserve(engine, &task).await?;
    let variables = Job::begin(engine, &task).await?.variables(&task.tree().path).await?;
    let run = Run { agent: &agent, profile: &profile, start: &start, task: &task, budget_usd };
    let (spec, reads) = spec(engine, run, &prompt, variables)?;
    let files = files(engine, &task);
    let run = match &start {
        Start::Confined(program) => {
            Some(ForAgent { agent: &agent, profile: &profile, program, files: &files, reads })
        }
        Start::OnHost(_) => None,
    };
    if let Some(pod) = pod {
        Box::pin(pod.begin(&task, spec, run)).await?;
    } else {
        let line = task.run.number.to_string();
        holder::start(engine, &sandbox::confine(engine, &task, &line, &task.tree().path, spec, run).await?)
            .await?;
    }
    crate::support::failpoint::reach(&engine.home, "after-start");
    Ok(Launched::Started)
}

/// For a task whose CLI has deleted its conversation, as some do after 30 days.
async fn start_afresh(engine: &Engine, task: &TaskRow) -> Result<TaskRow> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    task.forget_conversation();
    tx.save(&mut task).await?;
    if let Some(words) = task.summary.as_ref().or(task.reply.as_ref()) {
        let text =
            format!("Your earlier conversation on this task is gone. Your last words in it were:\n\n{words}");
        tx.post(&task, Sender::Coppice, &text).await?;
    }
    tx.commit().await.map(|()| task)
}

fn conversation<'a>(agent: &Agent, task: &'a TaskRow) -> Conversation<'a> {
    let forked = task
        .workspace
        .fork
        .0
        .as_ref()
        .and_then(|fork| Some((fork.session.as_deref()?, fork.transcript.as_deref())));
    match (agent.driver(), task.session.as_deref(), forked) {
        (Some(_), Some(session), _) => Conversation::Resume(session),
        (Some(_), None, Some((session, transcript))) => Conversation::Fork { session, transcript },
        _ => Conversation::New,
    }
}

#[derive(Default)]
struct Prompt {
    text: String,
    /// What it would be in a new conversation.
    whole: String,
}

/// Composes the prompt, and records that the waiting messages went with it.
async fn take_prompt(engine: &Engine, agent: &Agent, task: &TaskRow, own: &str) -> Result<Option<Prompt>> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    if task.run.ending.is_some() {
        return Ok(None);
    }
    let is_new_conversation = matches!(conversation(agent, &task), Conversation::New);
    if !is_new_conversation
        && task.mode == Mode::Interactive
        && agent.driver().is_some_and(|cli| cli.about().loads_late)
    {
        if !std::mem::replace(&mut task.run.observed.loading, true) {
            queue_prompt(&mut tx, &task, own).await?;
        }
        tx.save(&mut task).await?;
        return tx.commit().await.map(|()| Some(Prompt::default()));
    }
    let mut messages = tx.messages(&task.id).await?;
    for message in messages.iter_mut().filter(|message| message.is_unsent()) {
        message.sent_at = Some(now());
        task.run.observed.awaiting.push(message.id);
        tx.receipt(&task, message, Receipt::Queued, None).await?;
    }
    let is_new = |id: &i64| task.run.observed.awaiting.contains(id);
    let is_briefed = !task.is_interview() && !task.composition.needs_briefing;
    let is_stale = |text: &str| [WAKE_UP, prompt::REMINDER, prompt::CARRY_ON].contains(&text);
    messages.retain(|message| {
        is_new(&message.id) || (message.receipt != Receipt::Withdrawn && !is_stale(&message.text))
    });
    let whole = prompt::whole(&task, agent.driver().is_some(), own, &messages);
    let mut prompt = Prompt { text: whole.clone(), whole };
    if matches!(conversation(agent, &task), Conversation::Resume(_)) && is_briefed {
        messages.retain(|message| is_new(&message.id));
        prompt.text = prompt::resumed(&messages);
    }
    tx.save(&mut task).await?;
    tx.commit().await?;
    Ok(Some(prompt))
}

/// Makes sure that a message is waiting, for an agent that is started with no prompt.
async fn queue_prompt(tx: &mut Tx, task: &TaskRow, own: &str) -> Result<()> {
    if task.composition.needs_briefing {
        let mut messages = tx.messages(&task.id).await?;
        messages.retain(|message| message.receipt != Receipt::Withdrawn && message.sender != Sender::Coppice);
        for mut message in tx.queued_messages(&task.id).await? {
            tx.receipt(task, &mut message, Receipt::Withdrawn, Some("it went with the prompt")).await?;
        }
        tx.post(task, Sender::Coppice, &prompt::whole(task, true, own, &messages)).await?;
    } else if task.run.number == 1 && !own.is_empty() {
        tx.post(task, Sender::Coppice, &prompt::whole(task, true, own, &[])).await?;
    } else if tx.queued_messages(&task.id).await?.is_empty() {
        tx.post(task, Sender::Coppice, prompt::CARRY_ON).await?;
    }
    Ok(())
}

/// Where prompts are kept. The agent may read it.
pub fn files(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.task(&task.id).join("prompts")
}

struct Run<'a> {
    agent: &'a Agent,
    profile: &'a Profile,
    start: &'a Start,
    task: &'a TaskRow,
    budget_usd: Option<f64>,
}

/// With the files of the user's that its arguments name.
fn spec(
    engine: &Engine,
    run: Run,
    prompt: &Prompt,
    mut variables: Variables,
) -> Result<(Spec, Vec<PathBuf>)> {
    let Run { agent, profile, start, task, budget_usd } = run;
    let (files, coppice, mut argv) = match start {
        Start::OnHost(Located { program, .. }) => {
            let command = [&[program.display().to_string()], &agent.argv[1..agent.command_length]].concat();
            (files(engine, task), engine.program.display().to_string(), command)
        }
        Start::Confined(program) => (files(engine, task), program.coppice.clone(), program.command.clone()),
    };
    let file = files.join(format!("run-{}.md", task.run.number));
    crate::support::files::write(&file, &prompt.text)?;
    let inline = Some(text::inert(&prompt.text))
        .filter(|text| text.len() <= LONGEST_ARGUMENT)
        .unwrap_or_else(|| prompt::by_file(&file));
    let file = file.display().to_string();
    let model = task.model.as_deref();

    let values = [("prompt", inline.as_str()), ("prompt_file", &file), ("model", model.unwrap_or_default())];
    argv.extend(agent.argv[agent.command_length..].iter().cloned());
    argv.iter_mut().skip(1).for_each(|argument| *argument = template::fill(argument, &values));
    let mut call = Invocation::default();
    let sandbox = task.composition.sandbox.clone().unwrap_or_default();
    let is_unattended = sandbox.engine.is_some() && sandbox.is_unattended();
    argv.extend(
        agent.preset.filter(|_| is_unattended).into_iter().flat_map(|preset| preset.unattended.clone()),
    );
    if let Some(cli) = agent.driver() {
        let conversation = conversation(agent, task);
        let worktree = &task.working_folder();
        let shared = environment::shared(&engine.home, task);
        let launch = Launch {
            mode: task.mode,
            model: model.filter(|_| !agent.argv.iter().any(|argument| argument.contains("{model}"))),
            conversation,
            prompt: if agent.mode == Mode::Acp { &prompt.text } else { inline.trim_end() },
            whole_prompt: &prompt.whole,
            transcript: &transcript::own_file(engine, task),
            worktree,
            files: &files,
            shared: shared.as_deref(),
            sandbox: &sandbox,
            budget_usd,
            coppice: &coppice,
            profile,
            is_judge: task.composition.purpose == Purpose::Judge,
        };
        call = cli.invoke(&launch)?;
        if let Some(own) = agent.cli.filter(|_| agent.mode == Mode::Acp) {
            call.env.extend(own.acp_variables(&launch)?);
        }
        argv = profile::without(&argv, call.merged);
        argv.retain(|argument| !call.dropped.contains(&argument.as_str()));
        call.files.iter().try_for_each(|(path, text)| crate::support::files::write(path, text))?;
        argv.append(&mut call.args);
        if task.mode == Mode::Print && call.wrapper.is_empty() {
            call.wrapper = [&coppice, "relay", cli.about().name, &file, "--"].map(str::to_owned).into();
        }
        argv.splice(..0, call.wrapper);
    }

    // The user's own `env` may set a PORT, but not what ties the agent to its task.
    let own = agent.env.clone().into_iter().chain(sandbox.env.unwrap_or_default());
    let is_ours =
        |name: &str, variables: &Variables| name.starts_with("COPPICE_") && variables.contains_key(name);
    let own: Vec<_> = own.filter(|(name, _)| !is_ours(name, &variables)).collect();
    variables.extend(own.into_iter().chain(call.env));
    if let Start::OnHost(located) = start {
        let path = variables.entry("PATH".into()).or_default();
        if located.is_from_profile {
            *path = format!("{path}:{}", located.search_path);
        }
        if agent.env.contains_key("PATH") {
            *path = format!("{}:{path}", engine.home.data().join("bin").display());
        }
        if let Ok(git) = which::which_in("git", Some(path.as_str()), "/").or_else(|_| which::which("git")) {
            let folder = engine.home.task(&task.id).join("git");
            let guard = AgentGit {
                folder: &folder,
                git: &git,
                branch: &task.workspace.branch,
                target: &task.workspace.target,
            };
            guard.install(&task.tree(), &mut variables).map_err(explain)?;
        }
    }
    variables.insert(env::TOKEN.into(), task.token.clone());
    let inputs = Some(inputs::folder(&files)).filter(|folder| folder.is_dir());
    variables.extend(inputs.map(|folder| (env::INPUTS.into(), folder.display().to_string())));
    let revive = holder::revive_command(engine);
    let spec = Spec {
        argv,
        cwd: task.working_folder(),
        shares_cwd: false,
        env: variables.into_iter().collect(),
        replaces_env: true,
        folder: engine.home.run(&task.id, task.run.number),
        socket: engine.home.holder_socket(&task.id, task.run.number),
        guest_socket: None,
        titles: call.titles,
        unwatched: [&revive[..], &["--if-crashed".into()]].concat(),
        revive,
    };
    Ok((spec, call.reads))
}
