//! Lets a test break the engine at a chosen place. A release build has none.

use coppice_api::Home;
use rustix::process::{Signal, getpid, kill_process};

use super::OrWarn;

/// Dies at once if the file `failpoint-NAME` is in the data folder, and removes it first. Panics for as long as
/// `panic-NAME` is there.
pub fn reach(home: &Home, name: &str) {
    if !cfg!(debug_assertions) {
        return;
    }
    if std::fs::remove_file(home.data().join(format!("failpoint-{name}"))).is_ok() {
        kill_process(getpid(), Signal::KILL).or_warn("die");
    }
    assert!(!home.data().join(format!("panic-{name}")).exists(), "a test asked for a panic at {name}");
}
