use coppice_api::calls::{GetLog, GetOverview};
use coppice_api::{Error, LogEntry, Result};
use coppice_core::{Actor, EventKind, State, text};
use jiff::civil::{DateTime, Time};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

use crate::output::{BOLD, DIM, paint};
use crate::{App, show};

/// Show who did what, and why
#[derive(clap::Args)]
pub struct Args {
    /// Only this task or batch
    id: Option<String>,
    /// Only since then, with a summary of what needs you: 2h, 3 days, 09:30, today, yesterday, 2026-03-01 or 2026-03-01T09:30
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let now = ZonedDateTime::now();
    let unreadable = |time: &str| {
        Error::invalid(
            format!("`{}` is not a time", text::one_line(time, 60)),
            "Give a length such as 2h, a time of day such as 09:30, a date such as 2026-03-01, today or yesterday.",
        )
    };
    let since = args.since.map(|time| read_time(&time, &now).ok_or_else(|| unreadable(&time))).transpose()?;
    let is_catch_up = since.is_some() && args.id.is_none() && !app.out.json;
    let mut request = GetLog { task: args.id, since: since.map(Timestamp::as_millisecond), after: None };
    let mut entries = Vec::new();
    loop {
        let page = app.client.call_again(request.clone()).await?;
        let Some(last) = page.last() else { break };
        request.after = Some(last.seq);
        entries.extend(page);
    }
    app.out.print(&entries, |entries| describe(entries, &now))?;
    // It comes last, where a long log leaves it on the screen.
    if is_catch_up {
        app.out.say(&super::catch_up::describe(&entries, &app.client.call_again(GetOverview::RECENT).await?));
    }
    Ok(())
}

fn read_time(time: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let time = time.trim();
    let found = match time.to_lowercase().as_str() {
        "today" => now.start_of_day(),
        "yesterday" => now.yesterday().and_then(|day| day.start_of_day()),
        // As `--json` gives times.
        _ if time.len() >= 12 && time.bytes().all(|byte| byte.is_ascii_digit()) => {
            return Timestamp::from_millisecond(time.parse().ok()?).ok();
        }
        _ if let Ok(exact) = time.parse::<Timestamp>() => return Some(exact),
        _ if let Ok(local) = time.parse::<DateTime>() => local.to_zoned_datetime(now.time_zone().clone()),
        lower
            if !time.contains(':')
                && let Ok(length) = lower.parse::<Span>() =>
        {
            now.checked_sub(length.abs())
        }
        // A time of day that is still to come means yesterday's.
        _ if time.contains(':') => now
            .with()
            .time(format!("{time:0>5}").parse::<Time>().ok()?)
            .build()
            .and_then(|today| if today > *now { today.checked_sub(1.day()) } else { Ok(today) }),
        _ => return None,
    };
    found.ok().map(|found| found.timestamp())
}

fn describe(entries: &[LogEntry], now: &ZonedDateTime) -> String {
    let mut lines = Vec::new();
    let mut day = None;
    for entry in entries {
        let at = Timestamp::from_millisecond(entry.at)
            .unwrap_or_default()
            .to_zoned_datetime(now.time_zone().clone());
        if day.replace(at.date()) != Some(at.date()) {
            lines.push(paint(BOLD, at.strftime("%A %Y-%m-%d")));
        }
        let reason = entry.reason.as_ref().map(|reason| show::headline(reason, 160));
        let reason = reason.map(|reason| paint(DIM, format!("  {reason}"))).unwrap_or_default();
        lines.push(format!(
            "  {}  {}{reason}",
            paint(DIM, at.strftime("%H:%M:%S")),
            text::inert(&sentence(entry))
        ));
    }
    if lines.is_empty() { "Nothing has happened.".into() } else { lines.join("\n") }
}

fn sentence(LogEntry { actor, kind, name, state, .. }: &LogEntry) -> String {
    let who = match actor {
        Actor::Human => "You",
        Actor::Agent => "The agent",
        Actor::Coordinator => "A coordinator",
        Actor::Coppice => "Coppice",
    };
    let did = match kind {
        EventKind::Activity | EventKind::Changed => return format!("{name} became {state}"),
        EventKind::Asked => return format!("The agent of {name} asked"),
        EventKind::NeedsAttention => return format!("{name} needs attention"),
        EventKind::Passed if *state == State::Review => return format!("{name} is ready for review"),
        EventKind::Passed => return format!("{name} is done"),
        EventKind::Won => return format!("{name} won"),
        EventKind::Lost => return format!("{name} did not win"),
        EventKind::Failed => return format!("{name} failed"),
        EventKind::Undone => return format!("The target of {name} was rewritten"),
        EventKind::LimitsChanged => return format!("{who} changed the limits"),
        EventKind::Interviewed => return format!("The interview of {name} ended"),
        EventKind::Blocked => return format!("{name} was blocked"),
        EventKind::Edited => "edited",
        EventKind::Created => "created",
        EventKind::Started => "started",
        EventKind::Requeued => "requeued",
        EventKind::Prioritized => "moved to the front",
        EventKind::Adopted => "handed over",
        EventKind::Answered => "answered",
        EventKind::Messaged => "sent a message to",
        EventKind::Dismissed => "dismissed a notice about",
        EventKind::Submitted => "submitted",
        EventKind::SentBack => "sent back",
        EventKind::Stopped => "stopped",
        EventKind::Resumed => "resumed",
        EventKind::ChangesRequested => "requested changes to",
        EventKind::Approved => "approved",
        EventKind::Held => "held the approval of",
        EventKind::Withdrawn => "withdrew",
        EventKind::NotLanded => "could not land",
        EventKind::Proposed => "opened a pull request for",
        EventKind::Landed => "landed",
        EventKind::RevertRequested => "asked to revert",
        EventKind::Reverted => "reverted",
        EventKind::Closed => "closed",
        EventKind::Restored => "restored",
    };
    format!("{who} {did} {name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_as_people_type_it() {
        let now: ZonedDateTime = "2026-03-02T10:00+02:00[+02:00]".parse().unwrap();
        for (typed, meant) in [
            ("2h", "2026-03-02T06:00:00Z"),
            ("90 Minutes ago", "2026-03-02T06:30:00Z"),
            ("1d", "2026-03-01T08:00:00Z"),
            ("9:30", "2026-03-02T07:30:00Z"),
            ("17:00", "2026-03-01T15:00:00Z"),
            ("Today", "2026-03-01T22:00:00Z"),
            ("yesterday", "2026-02-28T22:00:00Z"),
            ("2026-03-01", "2026-02-28T22:00:00Z"),
            ("2026-03-01 09:30", "2026-03-01T07:30:00Z"),
            ("2026-03-01T09:30:00Z", "2026-03-01T09:30:00Z"),
            ("1772357400000", "2026-03-01T09:30:00Z"),
        ] {
            assert_eq!(
                read_time(typed, &now).map(|time| time.to_string()).as_deref(),
                Some(meant),
                "{typed}"
            );
        }
        for typed in ["", "12", "soon", "25:00", "01/03/2026"] {
            assert_eq!(read_time(typed, &now), None, "{typed}");
        }
    }
}
