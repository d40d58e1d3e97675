//! The engine's log, for errors that belong to no task.

use std::io::Write;

/// Not `eprintln!`, which panics when the disk is full: just when there is something to say.
pub fn line(words: std::fmt::Arguments) {
    let _ = writeln!(std::io::stderr(), "{words}");
}
