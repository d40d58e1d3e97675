use std::path::Path;
use std::process::Command;

use tauri_build::{AppManifest, Attributes};

/// Naming the commands here denies each one unless `capabilities/` allows it.
const COMMANDS: &[&str] = &[
    "call",
    "watch",
    "launch",
    "remember",
    "pick_folder",
    "open_link",
    "set_title",
    "notify",
    "request_quit",
    "quit",
    "terminal_open",
    "terminal_keys",
    "terminal_resize",
    "terminal_ack",
    "terminal_close",
];

/// `cargo install` starts from a bare checkout, in which nothing has built the pages that the app embeds.
fn build_pages() -> Result<(), String> {
    let install: &[&str] = &["ci", "--no-audit", "--no-fund", "--include=dev", "--workspace", "ui"];
    let steps =
        [(!Path::new("../node_modules").exists(), install), (true, &["run", "build", "--workspace", "ui"])];
    for (_, arguments) in steps.into_iter().filter(|(is_needed, _)| *is_needed) {
        let status = Command::new("npm").args(arguments).current_dir("..").stdout(std::io::stderr()).status();
        if !status.is_ok_and(|status| status.success()) {
            let hint =
                "The window needs Node 20.19 or later. The command alone, the package `coppice`, does not.";
            return Err(format!("`npm {}` failed. {hint}", arguments.join(" ")));
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if !Path::new("../ui/dist/index.html").exists() {
        build_pages()?;
    }
    Ok(tauri_build::try_build(Attributes::new().app_manifest(AppManifest::new().commands(COMMANDS)))?)
}
