//! The images and recordings that an agent attaches to its report.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use coppice_core::{Error, ErrorCode, Result, limits, review};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// `attachment` gives its content.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Attachment {
    pub name: String,
    pub media_type: String,
    pub bytes: u64,
}

/// The agent's side reads the file, so that the engine opens no path that an agent has named.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Upload {
    pub name: String,
    pub base64: String,
}

impl Upload {
    pub fn read_all(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>> {
        let mut uploads = Vec::new();
        let mut total = 0;
        for path in paths.iter().map(AsRef::as_ref) {
            let unreadable = |cause: std::io::Error| {
                let message = format!("Could not attach {}: {cause}", path.display());
                Error::new(ErrorCode::NotFound, message, "Check the path, then report again.")
            };
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            review::media_type(&name)?;
            let found = path.metadata().map_err(unreadable)?;
            if !found.is_file() {
                return Err(unreadable(std::io::Error::other("it is not a regular file")));
            }
            total += found.len() as usize;
            limits::check_attachments(paths.len(), total)?;
            uploads.push(Self { name, base64: STANDARD.encode(std::fs::read(path).map_err(unreadable)?) });
        }
        Ok(uploads)
    }
}
