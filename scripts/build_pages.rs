//! For the build scripts of the command and of the window, which both embed `ui/dist`.

use std::fs::File;
use std::path::Path;
use std::process::Command;

/// `cargo install` starts from a bare checkout, in which nothing has built the pages. `top` is that checkout.
pub fn ensure(top: &Path) -> Result<(), String> {
    // The two scripts may run at once.
    let lock = File::open(top.join("ui/package.json")).map_err(|cause| cause.to_string())?;
    lock.lock().map_err(|cause| cause.to_string())?;
    if top.join("ui/dist/index.html").exists() {
        return Ok(());
    }
    let install: &[&str] = &["ci", "--no-audit", "--no-fund", "--include=dev", "--workspace", "ui"];
    let steps =
        [(!top.join("node_modules").exists(), install), (true, &["run", "build", "--workspace", "ui"])];
    for (_, arguments) in steps.into_iter().filter(|(is_needed, _)| *is_needed) {
        let status = Command::new("npm").args(arguments).current_dir(top).stdout(std::io::stderr()).status();
        if !status.is_ok_and(|status| status.success()) {
            return Err(format!("`npm {}` failed. The pages need Node 20.19 or later.", arguments.join(" ")));
        }
    }
    Ok(())
}
