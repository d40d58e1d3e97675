#[path = "../scripts/build_pages.rs"]
mod build_pages;

use std::path::Path;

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

fn main() -> Result<(), Box<dyn std::error::Error>> {
    build_pages::ensure(Path::new("..")).map_err(|why| {
        format!(
            "The window's pages could not be built: {why}. They need Node 20.19 or later. \
             The command alone, the package `coppice`, builds without them."
        )
    })?;
    Ok(tauri_build::try_build(Attributes::new().app_manifest(AppManifest::new().commands(COMMANDS)))?)
}
