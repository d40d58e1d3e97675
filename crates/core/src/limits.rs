//! The fixed limits. Past one, a request is refused at once and the limit is named.

use crate::{Error, ErrorCode, Result};

const MIB: usize = 1024 * 1024;

pub const PROMPT_BYTES: usize = MIB;
pub const MESSAGE_BYTES: usize = 16 * MIB;
pub const BATCH_TASKS: usize = 10_000;
pub const PIPELINE_STEPS: usize = 1_000;
pub const ATTEMPTS: u32 = 100;
pub const COORDINATOR_DEPTH: usize = 2;
pub const DEFAULT_MAX_PARALLEL: u32 = 5;

pub fn check_prompt(what: &str, bytes: usize) -> Result<()> {
    let message = || format!("{what} is over the limit of 1 MiB");
    check(bytes <= PROMPT_BYTES, message, "Shorten it, or put the detail in a file and name that file.")
}

/// All the files of one report. In base64 they still fit in one request.
pub fn check_attachments(files: usize, bytes: usize) -> Result<()> {
    let message = || "The attachments are over the limit of 20 files and 10 MiB together".to_owned();
    check(files <= 20 && bytes <= 10 * MIB, message, "Attach fewer or smaller files, then report again.")
}

pub fn check_batch(tasks: usize) -> Result<()> {
    let message = || "The batch is over the limit of 10,000 tasks".to_owned();
    check(tasks <= BATCH_TASKS, message, "Split it into smaller batches.")
}

/// All of a batch's prompts together.
pub fn check_batch_text(bytes: usize) -> Result<()> {
    let message = || "The batch's prompts are together over the limit of 256 MiB".to_owned();
    check(bytes <= 256 * MIB, message, "Split it into smaller batches.")
}

pub fn check_pipeline(steps: usize) -> Result<()> {
    let message = || "The pipeline is over the limit of 1,000 steps".to_owned();
    check(steps <= PIPELINE_STEPS, message, "Split it, or run the repeated steps as a batch.")
}

pub fn check_attempts(attempts: Option<u32>) -> Result<()> {
    let message = || "`attempts` is outside the limit of 1 to 100".to_owned();
    check(attempts.is_none_or(|count| (1..=ATTEMPTS).contains(&count)), message, "1 means no retry.")
}

pub fn check_budget(budget_usd: Option<f64>, deadline_s: Option<u32>) -> Result<()> {
    match budget_usd.is_some_and(|usd| !(usd > 0.0 && usd.is_finite())) || deadline_s == Some(0) {
        true => Err(Error::invalid(
            "A budget or a deadline of 0 or less would never start a task",
            "Give more, or leave it out.",
        )),
        false => Ok(()),
    }
}

pub fn check_message(bytes: usize) -> Result<()> {
    let message = || "The message is over the API's limit of 16 MiB".to_owned();
    check(bytes <= MESSAGE_BYTES, message, "Send or ask for less at once.")
}

pub fn check_max_parallel(limit: Option<u32>) -> Result<()> {
    match limit {
        Some(0) => Err(Error::invalid(
            "A max parallel limit of 0 would never start a task",
            "Use a limit of 1 or more.",
        )),
        _ => Ok(()),
    }
}

fn check(within: bool, message: impl Fn() -> String, hint: &str) -> Result<()> {
    if within { Ok(()) } else { Err(Error::new(ErrorCode::LimitExceeded, message(), hint)) }
}
