//! Only Linux has Landlock.

use std::path::PathBuf;

pub fn is_available() -> bool {
    false
}

pub fn restrict(_writable: &[PathBuf]) -> Result<(), &'static str> {
    Err("this system has no Landlock")
}
