//! Files that are named on the command line. `-` is standard input.

use std::io::Read;
use std::path::Path;

use coppice_api::{Error, ErrorCode, Result};
use coppice_core::{json, limits, text};

fn bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let most = limits::MESSAGE_BYTES as u64 + 1;
    let read = match path == Path::new("-") {
        true => std::io::stdin().take(most).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
    };
    read.map_err(|cause| {
        Error::invalid(format!("Could not read {}: {cause}", path.display()), "Check the path.")
    })?;
    if bytes.len() > limits::MESSAGE_BYTES {
        let message =
            format!("{} is over the limit of 1 MiB for a prompt, and of 16 MiB for any file", path.display());
        return Err(Error::new(ErrorCode::LimitExceeded, message, "Use a smaller file."));
    }
    Ok(bytes)
}

pub fn text(path: &Path) -> Result<String> {
    text::decode(&bytes(path)?)
        .map_err(|why| Error::invalid(format!("{} is {why}", path.display()), "Name a text file."))
}

pub fn json(path: &Path) -> Result<serde_json::Value> {
    json::parse(&path.display().to_string(), &bytes(path)?)
}

/// A path that is not found from here is left for the engine to find from the repository.
pub fn located(app: &crate::App, path: &Path) -> String {
    std::path::absolute(path)
        .ok()
        .filter(|full| app.client.link.is_none() && full.exists())
        .unwrap_or(path.into())
        .display()
        .to_string()
}
