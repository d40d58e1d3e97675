//! What the program is doing, from the most trusted source that it has used: OSC 7501 reports,
//! then its hooks and window title, and last of all whether it is printing.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};

const MOST_RECORDS: usize = 64;
const LONGEST_MESSAGE: usize = 4000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Working,
    /// Ready for input without having finished a turn: just started, or interrupted.
    Idle,
    /// Ready for input after a turn.
    Done,
    Question,
    Permission,
    /// Ready for input after a turn that failed.
    Error,
    #[default]
    Unknown,
}

impl Phase {
    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Question | Self::Permission)
    }

    pub fn is_ready(self) -> bool {
        matches!(self, Self::Idle | Self::Done | Self::Error)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub phase: Phase,
    pub message: Option<String>,
    /// Inferred from output alone.
    pub guessed: bool,
    /// Rises with each change, so that one dialog can be told from the next.
    pub serial: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Source {
    #[default]
    Output,
    Hook,
    Report,
}

#[derive(Default)]
pub struct Tracker {
    pub status: Status,
    best: Source,
    /// OSC 7501 records by id. The program's own has the empty id.
    records: BTreeMap<String, (Phase, Option<String>)>,
}

impl Tracker {
    pub fn guesses(&self) -> bool {
        self.best == Source::Output
    }

    /// Returns the new status, if it changed.
    pub fn set(&mut self, source: Source, phase: Phase, message: Option<String>) -> Option<Status> {
        let message = message.map(|text| text.chars().take(LONGEST_MESSAGE).collect());
        // A title cannot tell a finished turn from an interrupted one, and carries no message.
        let adds_nothing = source == Source::Hook
            && message.is_none()
            && (phase == self.status.phase
                || (phase == Phase::Idle && self.status.phase.is_ready())
                || (phase.is_dialog() && self.status.phase.is_dialog()));
        let same = self.status.serial > 0 && (phase, &message) == (self.status.phase, &self.status.message);
        if source < self.best || (source == self.best && (same || adds_nothing)) {
            return None;
        }
        self.best = source;
        self.status = Status { phase, message, guessed: self.guesses(), serial: self.status.serial + 1 };
        Some(self.status.clone())
    }

    /// Takes the body of an OSC 7501 sequence: `key=value` pairs joined by colons.
    pub fn report(&mut self, body: &[u8]) -> Option<Status> {
        let body = std::str::from_utf8(body).ok()?;
        let field =
            |key: &str| body.split(':').find_map(|pair| pair.trim().strip_prefix(key)?.strip_prefix('='));
        let id = field("id").unwrap_or_default();
        let phase = match (field("state")?, field("kind")) {
            ("working", _) => Some(Phase::Working),
            ("idle", _) => Some(Phase::Idle),
            ("done", _) => Some(Phase::Done),
            ("error", _) => Some(Phase::Error),
            ("blocked", Some("question")) => Some(Phase::Question),
            // Any other block is treated as the kind that only the human may answer.
            ("blocked", _) => Some(Phase::Permission),
            ("clear", _) => None,
            _ => return None,
        };
        let decoded = field("msg").and_then(|text| STANDARD_NO_PAD.decode(text.trim_end_matches('=')).ok());
        let message = decoded.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        match phase {
            Some(phase)
                if id.is_empty() || self.records.len() < MOST_RECORDS || self.records.contains_key(id) =>
            {
                self.records.insert(id.to_owned(), (phase, message));
            }
            Some(_) => {}
            None if id.is_empty() => self.records.clear(),
            None => self.records.retain(|key, _| key != id && !key.starts_with(&format!("{id}/"))),
        }
        let any = |wanted: fn(Phase) -> bool| self.records.values().find(|(phase, _)| wanted(*phase));
        let leading = any(Phase::is_dialog).or(any(|phase| phase == Phase::Working)).or(self.records.get(""));
        let (phase, message) = leading.cloned().unwrap_or_default();
        self.set(Source::Report, phase, message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(reports: &[&str]) -> Status {
        let mut tracker = Tracker::default();
        reports.iter().for_each(|report| drop(tracker.report(report.as_bytes())));
        tracker.status
    }

    #[test]
    fn a_dialog_in_any_record_blocks_until_it_is_cleared() {
        let blocked = ["state=idle", "state=blocked:kind=permission:id=startup/trust:msg=VHJ1c3Q/"];
        assert_eq!(
            (after(&blocked).phase, after(&blocked).message),
            (Phase::Permission, Some("Trust?".into()))
        );
        assert_eq!(after(&[blocked[0], blocked[1], "state=clear:id=startup"]).phase, Phase::Idle);
    }

    #[test]
    fn the_program_works_while_it_or_any_of_its_helpers_does() {
        assert_eq!(after(&["state=working", "state=done:id=helper"]).phase, Phase::Working);
        assert_eq!(after(&["state=working:id=test", "state=done"]).phase, Phase::Working);
    }

    #[test]
    fn a_weaker_source_never_overrides_a_stronger() {
        let mut tracker = Tracker::default();
        assert!(tracker.set(Source::Output, Phase::Working, None).unwrap().guessed);
        assert!(!tracker.set(Source::Hook, Phase::Working, None).unwrap().guessed);
        tracker.report(b"state=blocked:kind=question");
        assert_eq!(tracker.set(Source::Hook, Phase::Done, None), None);
        assert_eq!(tracker.report(b"state=nonsense"), None);
        assert_eq!(tracker.status.phase, Phase::Question);
    }
}
