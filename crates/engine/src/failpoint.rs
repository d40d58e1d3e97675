//! Lets a test kill the engine in a gap between a commit and its side effect. A release build has none.

use crate::engine::Engine;

/// Dies at once if the file `failpoint-NAME` is in the data folder, and removes it first.
pub fn reach(engine: &Engine, name: &str) {
    if cfg!(debug_assertions)
        && std::fs::remove_file(engine.home.data().join(format!("failpoint-{name}"))).is_ok()
    {
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    }
}
