//! A usage limit that lasts for hours. The task gives up its slot, and the queue holds all of that agent's
//! tasks until the time in its row, which outlasts a sleep and a restart.

use coppice_core::task::{Cause, Event};
use coppice_core::{InboxKind, Mode, Result, State, TaskId};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::observe;
use crate::agents::{self, Agent, limits};
use crate::engine::Engine;
use crate::environment;
use crate::store::{TaskRow, now};
use crate::support::next_wake::NextWake;

pub const TRY_NOW: &str = "Try again now";
const FALLBACK: &str = "Give the tasks that have not started to ";
/// How often the screen of a CLI that hides its limit is read.
const LOOK_MS: i64 = 3000;

/// The agent that this option of the inbox item offers.
pub fn fallback_in(option: &str) -> Option<&str> {
    option.strip_prefix(FALLBACK)
}

/// A time of day, with its date if that is not within a day.
pub fn clock_time(at: i64) -> String {
    let format = if at - now() < 24 * 60 * 60 * 1000 { "%H:%M" } else { "%H:%M on %-d %B" };
    zoned(at, TimeZone::system()).strftime(format).to_string()
}

fn zoned(at: i64, zone: TimeZone) -> ZonedDateTime {
    Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(zone)
}

/// When the limit that the task's last error tells of resets, if it tells of one.
pub(super) fn resets_at(engine: &Engine, task: &TaskRow) -> Option<i64> {
    let error = task.run.observed.error.as_deref()?;
    task.run.observed.resets_at.or_else(|| {
        // No engine may have been running when it said so, and it wrote the time in its own zone.
        let then = engine.record(task).last_output().map_or(now(), coppice_api::millis);
        let zone = super::agent_within(engine, task).ok()?.variable("TZ");
        let zone = zone.and_then(|name| TimeZone::get(&name).ok()).unwrap_or_else(TimeZone::system);
        Some(limits::resets_at(error, &zoned(then, zone))?.timestamp().as_millisecond())
    })
}

pub(super) async fn is_reached(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<bool> {
    let seen = &task.run.observed;
    if seen.error.is_some() {
        return Ok(resets_at(engine, task).is_some());
    }
    let is_at_work = seen.worked && !seen.status.phase.is_ready() && task.mode == Mode::Interactive;
    let cli = super::agent_of(engine, task).ok().and_then(|agent| agent.driver());
    if let Some(cli) = cli.filter(|cli| is_at_work && cli.about().hides_limit) {
        due.reached(now() + LOOK_MS);
        if let Some(error) = cli.limit_on(&engine.screen(task).await?) {
            let task = engine.store.update(&task.id, |task| task.run.observed.error = Some(error)).await?;
            return Ok(resets_at(engine, &task).is_some());
        }
    }
    Ok(false)
}

/// Does nothing unless the task is running, and has met a limit.
pub(super) async fn pause(engine: &Engine, id: &TaskId) -> Result<()> {
    let task = engine.store.task(id).await?;
    let Some(resets_at) = resets_at(engine, &task) else { return Ok(()) };
    let fallbacks = fallbacks(engine, &task).await?;
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(id).await?;
    if task.state() != State::Running || task.run.ending.is_some() {
        return Ok(());
    }
    // A time that has passed already must not start it over and over.
    observe::back_off(engine, &mut task)?;
    let until = task.retry_at.unwrap_or(0).max(resets_at);
    task.retry_at = Some(until);
    let error = task.run.observed.error.clone().unwrap_or_default();
    task.end_agent();
    tx.advance(&mut task, Event::Requeue(Cause::UsageLimit { error: error.clone() })).await?;

    for item in tx.inbox(&task.project).await?.into_iter().filter(|item| item.kind == InboxKind::Limit) {
        if tx.task(&item.task).await?.agent == task.agent {
            return tx.commit().await;
        }
    }
    let text = format!(
        "{} has reached its usage limit. Its tasks are paused until {}, and then carry on by themselves.\n\nIt said: {error}",
        task.agent,
        clock_time(until)
    );
    let offers = fallbacks.into_iter().map(|name| format!("{FALLBACK}{name}"));
    tx.raise_with(&task, InboxKind::Limit, &text, [TRY_NOW.to_owned()].into_iter().chain(offers).collect())
        .await?;
    tx.call_attention(&task, &text).await?;
    tx.commit().await
}

/// The other agents that are installed and ready.
async fn fallbacks(engine: &Engine, task: &TaskRow) -> Result<Vec<String>> {
    let config = engine.config()?;
    let inherited = environment::stored::load(&engine.home, task)?.into();
    let root = engine.store.read().await?.project(&task.project).await?.repo().root;
    let mut ready = Vec::new();
    for name in
        agents::names(&config).into_iter().filter(|name| ![&*task.agent, agents::SCRIPTED].contains(name))
    {
        if let Ok(agent) = Agent::named(name, &config, &engine.program)
            && agent.within(&inherited).ready(&[&root]).await.is_ok()
        {
            ready.push(name.to_owned());
        }
    }
    // Each option has a digit as its key.
    ready.truncate(8);
    Ok(ready)
}
