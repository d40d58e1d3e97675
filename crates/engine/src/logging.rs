//! The engine's log: `engine.log`, and the two files before it. It names tasks and what happened to them, and
//! never holds a prompt, a message or a variable.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Mutex;

use coppice_api::Home;
use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

const FILE_BYTES: usize = 2 * 1024 * 1024;
const EARLIER_FILES: usize = 2;

/// Sends this process's log, and its panics, to the file. A second call changes nothing.
pub fn start(home: &Home) {
    let mut options = File::options();
    options.read(true).create(true).append(true).mode(0o600);
    let file = FileRotate::new(
        home.engine_log(),
        AppendCount::new(EARLIER_FILES),
        ContentLimit::BytesSurpassed(FILE_BYTES),
        Compression::None,
        Some(options),
    );
    // On a full disk, complaining to standard error would panic.
    let lines =
        tracing_subscriber::fmt().with_writer(Mutex::new(file)).log_internal_errors(false).with_target(false);
    let subscriber = lines.finish().with(Targets::new().with_target("coppice", Level::INFO));
    if tracing::subscriber::set_global_default(subscriber).is_ok() {
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    }
}
