//! For the build scripts of the command and of the window, which both embed `ui/dist`.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

/// `cargo install` starts from a bare checkout, in which nothing has built the pages. `top` is that checkout.
pub fn ensure(top: &Path) -> Result<(), String> {
    // The two scripts may run at once.
    let unlocked = |cause| format!("ui/package.json could not be locked: {cause}");
    let lock = File::open(top.join("ui/package.json")).map_err(unlocked)?;
    lock.lock().map_err(unlocked)?;
    if top.join("ui/dist/index.html").exists() {
        return Ok(());
    }
    let build = || npm(top, &["run", "build", "--workspace", "ui"]);
    // npm writes this file last, so an install that was interrupted lacks it.
    if top.join("node_modules/.package-lock.json").exists() {
        return build();
    }
    let install = ["ci", "--no-audit", "--no-fund", "--include=dev", "--workspace", "ui"];
    npm(top, &install).and_then(|()| build()).inspect_err(|_| {
        // Cargo keeps its checkout for the next try, and a Node that is too old leaves packages out.
        let _ = fs::remove_dir_all(top.join("node_modules"));
    })
}

fn npm(top: &Path, arguments: &[&str]) -> Result<(), String> {
    match Command::new("npm").args(arguments).current_dir(top).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("`npm {}` failed", arguments.join(" "))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err("npm was not on PATH".into()),
        Err(cause) => Err(format!("npm could not be started: {cause}")),
    }
}
