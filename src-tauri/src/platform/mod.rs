//! What the window does differently on each system.

#[cfg(target_os = "macos")]
mod dock;
mod graphics;

use std::os::unix::process::CommandExt;
use std::process::Command;

use coppice_platform::{System, folders};
use tauri::AppHandle;

/// Starts the program again in this process if it needs other variables. That needs no `unsafe`, unlike changing the
/// environment in place.
pub fn prepare() {
    let changes: Vec<_> = [graphics::variable(), search_path()].into_iter().flatten().collect();
    if let Some(program) = std::env::current_exe().ok().filter(|_| !changes.is_empty()) {
        let cause = Command::new(program).args(std::env::args_os().skip(1)).envs(changes).exec();
        eprintln!("Could not start again with other variables: {cause}");
    }
}

/// From the Dock, the `PATH` leads to no `git-lfs`, `docker` or `kubectl`, for the window or for the engine in it.
fn search_path() -> Option<(&'static str, String)> {
    if !folders::is_bare(&std::env::var_os("PATH").unwrap_or_default().to_string_lossy()) {
        return None;
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
    let (path, trouble) = runtime.block_on(coppice_engine::login_search_path());
    if let Some(trouble) = trouble {
        eprintln!("{}", trouble.sentence());
    }
    Some(("PATH", path))
}

/// Tauri panics if it cannot reach a display.
pub fn open_display() -> Result<(), String> {
    #[cfg(target_os = "linux")]
    if gtk::init().is_err() {
        return Err(
            "No display can be reached. Run it on a desktop, or run `coppice web` and use a browser.".into(),
        );
    }
    Ok(())
}

/// Makes every way to quit ask what closing the window asks. On Linux there is no other.
pub fn catch_quit(app: &AppHandle) {
    #[cfg(target_os = "macos")]
    dock::catch_quit(app);
    #[cfg(not(target_os = "macos"))]
    let _ = app;
}

pub fn notification_body(text: String) -> String {
    match System::CURRENT {
        // Its notification servers read the body as markup.
        System::Linux => text.replace('&', "&amp;").replace('<', "&lt;"),
        System::MacOs => text,
    }
}
