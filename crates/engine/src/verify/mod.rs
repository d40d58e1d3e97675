//! From "finished" to "in review": freezing a task's work as a submission, then its check, its test evidence, its gate
//! and a second opinion.

mod check;
mod evidence;
mod freeze;
pub mod message;
mod mixes;
mod opinion;
mod since;
mod submit;
mod unchanged;

use coppice_api::DiffStat;
use coppice_git::Change;
pub use since::check_unchanged;
pub use submit::submit;

pub fn stat(changes: &[Change]) -> DiffStat {
    let lines = || changes.iter().filter_map(|change| change.lines);
    DiffStat {
        files: changes.len() as u32,
        additions: lines().map(|(added, _)| added).sum(),
        deletions: lines().map(|(_, deleted)| deleted).sum(),
    }
}
