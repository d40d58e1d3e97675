//! Keeps the images and recordings of a run's report, beside that run's output.

use std::collections::BTreeMap;
use std::path::PathBuf;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use coppice_api::{Attachment, Upload};
use coppice_core::{Error, Result, limits, review, text};

use crate::engine::Engine;
use crate::store::TaskRow;
use crate::support::files;

const LONGEST_NAME: usize = 200;

fn folder(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.run(&task.id, task.run.number).join("attachments")
}

/// By name. Files from different folders may share one, and the later ones are numbered.
pub fn decode(uploads: Vec<Upload>) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut decoded = BTreeMap::new();
    let mut total = 0;
    for Upload { name, base64 } in uploads {
        review::media_type(&name)?;
        let bytes = STANDARD.decode(base64).ok().filter(|bytes| !bytes.is_empty()).ok_or_else(|| {
            let message = format!("The attachment `{}` is empty or damaged", text::one_line(&name, 100));
            Error::invalid(message, "Make it again, then report again.")
        })?;
        total += bytes.len();
        limits::check_attachments(decoded.len() + 1, total)?;
        let given = text::tail(&name, LONGEST_NAME);
        let mut name = given.to_owned();
        for number in 2.. {
            if !decoded.contains_key(&name) {
                break;
            }
            name = format!("{number}-{given}");
        }
        decoded.insert(name, bytes);
    }
    Ok(decoded)
}

pub fn replace(engine: &Engine, task: &TaskRow, attached: &BTreeMap<String, Vec<u8>>) -> Result<()> {
    let folder = folder(engine, task);
    files::discard(&folder);
    attached.iter().try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))
}

pub fn list(engine: &Engine, task: &TaskRow) -> Vec<Attachment> {
    let describe = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let media_type = review::media_type(&name).ok()?.into();
        Some(Attachment { name, media_type, bytes: entry.metadata().ok()?.len() })
    };
    // Most reports have none, and so no folder.
    let mut all: Vec<_> =
        folder(engine, task).read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
    all.sort_by(|left, right| left.name.cmp(&right.name));
    all
}

/// In base64.
pub fn read(engine: &Engine, task: &TaskRow, name: &str) -> Result<String> {
    review::media_type(name)?;
    Ok(STANDARD.encode(files::read_bounded(&folder(engine, task).join(name), name)?))
}
