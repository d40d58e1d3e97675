//! Puts what an agent's terminal asks into the inbox, or allows it if the human has allowed it for the batch.

use std::path::Path;
use std::time::Duration;

use coppice_core::permission::{Permission, Request, is_ordinary_file};
use coppice_core::task::Cause;
use coppice_core::{Activity, Actor, EventKind, InboxKind, Mode, Result, text};
use coppice_terminal::Phase;
use coppice_terminal::protocol::{self, Reply};

use crate::agents::menu::{self, Choice, Menu};
use crate::engine::Engine;
use crate::store::{TaskRow, Tx};
use crate::support::next_wake::NextWake;

/// Claude Code drops keys for about 150 ms after it draws a dialog, and Codex for an instant.
/// Pressing again is not safe: a key that was only slow would leave the second for the next dialog.
pub const DEAF_MS: i64 = 500;
/// A slow machine may draw a menu long after it was announced.
const LOOKS_MS: [i64; 3] = [1000, 3000, 10_000];
const MUTE_MS: i64 = 10_000;
const PROMPT_MS: i64 = 2000;
const SILENT_MINUTES: i64 = 10;
const LONGEST_CONTENT: usize = 20_000;
/// Stands for a task's own worktree, so that the dialogs of two tasks can be compared.
const WORKTREE: &str = "<worktree>";

/// A dialog as it is now.
pub struct Shown {
    pub menu: Menu,
    text: String,
    permission: Option<Permission>,
    /// Its hooks have said what it is about. Any other can be told from the next only by its screen.
    is_announced: bool,
}

impl Shown {
    /// Whether this is still the dialog that the task's inbox item was made for.
    pub fn is_raised(&self, task: &TaskRow) -> bool {
        let raised = task.run.observed.dialog.as_ref();
        raised.is_some_and(|raised| self.is_announced || menu::is_same_question(raised, &self.menu.question))
    }

    fn options(&self) -> Vec<String> {
        self.menu.choices.iter().map(|choice| choice.label.clone()).collect()
    }
}

pub fn without_worktree(task: &TaskRow, text: &str) -> String {
    text.replace(&task.workspace.path, WORKTREE)
}

fn last_lines(screen: &str) -> String {
    let lines: Vec<_> = screen.trim_end().lines().collect();
    lines[lines.len().saturating_sub(6)..].join("\n")
}

/// Whether the status with this message announces the request. A CLI may put the message on one line.
pub(super) fn announces(message: &str, request: &Request) -> bool {
    message.split_whitespace().eq(request.message.split_whitespace())
}

pub async fn read(engine: &Engine, task: &TaskRow) -> Result<Shown> {
    let seen = &task.run.observed;
    let screen = engine.screen(task).await?;
    let agent = super::agent_of(engine, task).ok();
    let mut menu = agent.as_ref().and_then(|agent| agent.menu(&screen)).unwrap_or_default();
    if seen.status.guessed && menu.choices.is_empty() {
        menu = menu::prompt(&screen).unwrap_or_default();
    }
    let message = seen.status.message.as_deref();
    let mut matching =
        seen.requests.iter().filter(|request| message.is_some_and(|message| announces(message, request)));
    let announced = matching.next().filter(|first| matching.all(|other| other == *first)).cloned();
    let is_announced = announced.is_some();
    let driver = agent.as_ref().and_then(|agent| agent.driver());
    let request = announced.or_else(|| driver?.request_on(&screen));
    let words = driver.zip(message).and_then(|(driver, said)| driver.unnamed_dialog(said, &screen, &menu));
    let message = words.as_deref().or(message);
    let text = match (&request, message) {
        (Some(request), _) => {
            format!("{}\n\n{}", request.message, text::ends(&request.content, LONGEST_CONTENT))
        }
        (None, Some(message)) if seen.status.phase == Phase::Permission || menu.question.is_empty() => {
            message.into()
        }
        (None, _) if seen.status.guessed || menu.question.is_empty() => last_lines(&screen),
        (None, _) => menu.question.clone(),
    };
    let can_be_granted =
        task.batch.is_some() && seen.status.phase == Phase::Permission && menu.allowing().is_some();
    let permission = request.filter(|_| can_be_granted).and_then(|request| permission(task, request));
    Ok(Shown { menu, text: text.trim().into(), permission, is_announced })
}

fn permission(task: &TaskRow, request: Request) -> Option<Permission> {
    match request.command {
        Some(command) if command.contains(WORKTREE) => None,
        Some(command) => Some(Permission::Command { command: without_worktree(task, &command) }),
        None if request.paths.is_empty() => None,
        None => request
            .paths
            .iter()
            .all(|path| is_own_file(task, path) == Some(true))
            .then_some(Permission::Edits),
    }
}

/// The file need not exist yet, and a link on the way to it may lead anywhere.
fn is_own_file(task: &TaskRow, path: &str) -> Option<bool> {
    let path = task.working_folder().join(path);
    let existing = path.ancestors().find(|place| place.symlink_metadata().is_ok())?;
    let real = existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?);
    let top = Path::new(&task.workspace.path).canonicalize().ok()?;
    Some(is_ordinary_file(real.strip_prefix(top).ok()?))
}

/// False if the dialog has gone.
pub async fn press(engine: &Engine, task: &TaskRow, choice: &Choice) -> bool {
    let status = &task.run.observed.status;
    let request = match status.guessed {
        // Such a program has announced no dialog, so the holder takes only a line that the human vouches for.
        true => protocol::Request::Paste { id: 0, text: choice.keys.concat(), vouched: true },
        false => protocol::Request::Press { serial: status.serial, keys: choice.keys.clone() },
    };
    matches!(engine.holder(task).ask(request).await, Ok(Reply::Done))
}

/// For an agent that has said that it shows a dialog.
pub async fn raise(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<()> {
    let seen = &task.run.observed;
    let shown = read(engine, task).await?;
    let looks_left = LOOKS_MS.into_iter().filter(|later| !due.reached(seen.status_since + later)).count();
    let kind = if seen.status.phase == Phase::Question { InboxKind::Dialog } else { InboxKind::Permission };
    // One that stays open after it was allowed comes to the human after all.
    if seen.was_allowed && looks_left > 0 {
        return Ok(());
    }
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    let open = tx.open_items(&task.id).await?.into_iter().find(|item| item.kind == kind);
    let is_unchanged = open.is_some_and(|item| {
        item.options.0 == shown.options()
            && shown.is_raised(&task)
            && (!shown.is_announced || item.text == shown.text)
    });
    if is_unchanged {
        return Ok(());
    }
    // An item never changes, so that an answer means what the human saw.
    tx.clear(&task, |open| open == kind).await?;
    let grants = tx.grants(&task.project).await?;
    let grant = grants.into_iter().find(|grant| {
        Some(&grant.batch) == task.batch.as_ref() && Some(&grant.permission.0) == shown.permission.as_ref()
    });
    if let Some((grant, allowing)) = grant.filter(|_| !seen.was_allowed).zip(shown.menu.allowing()) {
        task.run.observed.was_allowed = true;
        tx.save(&mut task).await?;
        let cause =
            format!("You allowed {} for the batch: {}", grant.permission.0, text::one_line(&shown.text, 200));
        tx.record(&task, Actor::Coppice, EventKind::Answered, Some(Cause::told(cause))).await?;
        tx.commit().await?;
        tokio::time::sleep(Duration::from_millis(DEAF_MS.unsigned_abs())).await;
        press(engine, &task, allowing).await;
        return Ok(());
    }
    // The human may answer in the terminal, where Coppice cannot see what they chose.
    task.run.observed.was_refused |= kind == InboxKind::Permission && seen.worked;
    file(&mut tx, &mut task, kind, shown).await?;
    tx.commit().await
}

async fn file(tx: &mut Tx, task: &mut TaskRow, kind: InboxKind, shown: Shown) -> Result<()> {
    let mut item = tx.raise_with(task, kind, &shown.text, shown.options()).await?;
    item.details.permission = shown.permission;
    item.put(tx).await?;
    task.run.observed.raised = true;
    task.run.observed.dialog = Some(shown.menu.question);
    tx.save(task).await
}

/// For an agent that has not said what it is doing. It may be asking something all the same.
pub async fn look_at_silence(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<()> {
    let seen = &task.run.observed;
    let is_silent = task.run.activity == Some(Activity::Unknown) && !seen.worked;
    if !is_silent || seen.raised || task.asking.is_some() {
        return Ok(());
    }
    let is_real_cli = super::is_real_cli(engine, task);
    let patience = if is_real_cli { MUTE_MS } else { PROMPT_MS };
    if (is_real_cli && task.mode == Mode::Print) || !due.reached(seen.status_since + patience) {
        return Ok(());
    }
    let mut shown = read(engine, task).await?;
    if is_real_cli {
        // It shows some start-up screens, such as its sign-in, without reporting them.
        shown.text = "It has gone quiet without starting on its prompt. Its terminal may be showing a sign-in or a set-up screen.".into();
        shown.menu = Menu::default();
    } else if shown.menu == Menu::default() {
        if task.mode == Mode::Print || !due.reached(seen.status_since + SILENT_MINUTES * 60_000) {
            return Ok(());
        }
        shown.text =
            format!("It has printed nothing for {SILENT_MINUTES} minutes. Its last lines:\n\n{}", shown.text);
    }
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    file(&mut tx, &mut task, InboxKind::Dialog, shown).await?;
    tx.commit().await
}
