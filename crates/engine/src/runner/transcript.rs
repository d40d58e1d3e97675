//! What a CLI's own transcript adds once a turn is over: the reply, and the tokens used.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use coppice_api::Usage;
use coppice_core::task::Event;
use coppice_core::{Mode, Receipt, Result, State, text};

use coppice_terminal::Phase;

use crate::agents::Digest;
use crate::engine::Engine;
use crate::store::{MessageRow, TaskRow, Tx};

const END_BYTES: u64 = 64 * 1024;
const SCREEN_AS_REPLY: usize = 8000;

#[derive(Default)]
pub struct Reading {
    /// The session and its transcript, for a CLI that does not announce them.
    found: Option<(String, String)>,
    pub digest: Option<Digest>,
}

pub async fn read(engine: &Engine, task: &TaskRow) -> Result<Reading> {
    engine.pods.checkpoint(&task.id.0).await;
    read_last(engine, task, u64::MAX).await
}

/// Only the latest turns. Its usage is not the whole conversation's.
pub async fn read_end(engine: &Engine, task: &TaskRow) -> Result<Option<Digest>> {
    Ok(read_last(engine, task, END_BYTES).await?.digest)
}

async fn read_last(engine: &Engine, task: &TaskRow, bytes: u64) -> Result<Reading> {
    let Some((cli, folder)) =
        super::agent_within(engine, task).ok().and_then(|agent| Some((agent.driver()?, agent.folder())))
    else {
        return Ok(Reading::default());
    };
    // A sandbox may name any path as its transcript, so only one in its own home is read.
    let own_home = task.composition.confinement().map(|_| crate::sandbox::home(engine, task));
    let folder = own_home.as_ref().map_or(folder, |home| home.join(cli.about().folder.1));
    let task = task.clone();
    let open = move |path: &Path| match &own_home {
        Some(home) => crate::support::files::open_within(home, path),
        None => File::open(path).ok(),
    };
    let read = move || {
        let found = cli.find_session(
            &folder,
            &task.working_folder(),
            task.life.started_at.unwrap_or(task.created_at),
        );
        let path = found.as_ref().map(|(_, path)| path).or(task.transcript.as_ref());
        let digest_of = |path: &Path| {
            let mut file = open(path)?;
            file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(bytes))).ok()?;
            let lines = BufReader::new(file).split(b'\n').map_while(std::io::Result::ok);
            Some(cli.digest(&mut lines.filter_map(|line| serde_json::from_slice(&line).ok())))
        };
        let digest = path.map(Path::new).and_then(|path| {
            let mut digest = digest_of(path)?;
            let helpers = cli.helpers(path).into_iter().filter_map(|helper| digest_of(&helper));
            digest.usage = helpers.map(|helper| helper.usage).chain([digest.usage]).sum();
            Some(digest)
        });
        Reading { found, digest }
    };
    engine.blocking(read).await
}

impl Reading {
    pub fn apply(self, task: &mut TaskRow) {
        if let Some((session, transcript)) = self.found {
            task.session = Some(session);
            task.transcript = Some(transcript);
        }
        let Some(digest) = self.digest else { return };
        task.reply = task.reply.take().or(digest.reply);
        // Where turns report their own figures, they are not counted twice.
        if task.usage.turns == Usage::default() {
            // A fork's transcript begins with the turns that the original paid for.
            let inherited = task.workspace.fork.0.as_ref().map(|fork| fork.usage).unwrap_or_default();
            let own =
                |all: Option<i64>, theirs: Option<i64>| all.map(|all| (all - theirs.unwrap_or(0)).max(0));
            let own_cost =
                digest.usage.cost_usd.map(|all| (all - inherited.cost_usd.unwrap_or(0.0)).max(0.0));
            task.usage.conversation = Usage {
                input_tokens: own(digest.usage.input_tokens, inherited.input_tokens),
                output_tokens: own(digest.usage.output_tokens, inherited.output_tokens),
                cost_usd: own_cost.into_iter().chain(task.usage.conversation.cost_usd).reduce(f64::max),
            };
        }
    }
}

/// Where Coppice writes the conversation down, for a CLI that keeps none which it can read.
pub fn own_file(engine: &Engine, task: &TaskRow) -> std::path::PathBuf {
    let folder = match task.composition.confinement() {
        Some(_) => crate::sandbox::home(engine, task),
        None => engine.home.task(&task.id),
    };
    folder.join("conversation.jsonl")
}

/// The last words of an agent that has no other way to give them.
pub async fn screen_reply(engine: &Engine, task: &TaskRow) -> Result<String> {
    Ok(text::tail(&engine.screen(task).await?, SCREEN_AS_REPLY).to_owned())
}

pub async fn end_turn(engine: &Engine, task: &TaskRow) -> Result<()> {
    let reading = read(engine, task).await?;
    let screen = screen_reply(engine, task).await?;
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    task.run.observed.turn_open = false;
    // Some CLIs report only that the turn failed, and keep the cause for their transcript.
    if task.run.observed.status.phase == Phase::Error && task.run.observed.status.message.is_none() {
        let cause = reading.digest.as_ref().and_then(|digest| digest.error.clone());
        task.run.observed.error = cause.or(task.run.observed.error.take());
        super::observe::notice_rate_limit(engine, &mut task)?;
    }
    reading.apply(&mut task);
    let has_asked_all = task.is_interview() && task.mode != Mode::Print && task.asking.is_some();
    if task.run.observed.error.is_none() && has_asked_all {
        tx.advance(&mut task, Event::AgentFinished).await?;
    } else if task.run.observed.error.is_none() && task.asking.is_none() {
        let reply = task.reply.clone().unwrap_or(screen);
        give_reply(&mut tx, &task, &reply).await?;
        if task.conversation
            && !task.run.observed.background
            && task.state() == State::Running
            && tx.queued_messages(&task.id).await?.is_empty()
        {
            task.summary = Some(reply);
            tx.advance(&mut task, Event::AgentFinished).await?;
        }
    }
    tx.save(&mut task).await?;
    tx.commit().await
}

/// Records `reply` on each message that the agent has had and not yet answered.
pub async fn give_reply(tx: &mut Tx, task: &TaskRow, reply: &str) -> Result<()> {
    for message in tx.messages(&task.id).await? {
        if message.reply.is_none() && matches!(message.receipt, Receipt::Delivered | Receipt::Unconfirmed) {
            MessageRow { reply: Some(reply.into()), ..message }.put(tx).await?;
            tx.touch(task);
        }
    }
    Ok(())
}
