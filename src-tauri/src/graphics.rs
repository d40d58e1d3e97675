//! With no GPU, WebKitGTK composites every frame through a software OpenGL, which is several
//! times slower than its plain painting.

use std::os::unix::process::CommandExt;
use std::process::Command;

const SWITCH: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";

/// Starts the program again in this process with compositing off, unless there is a GPU or the
/// user has chosen. That needs no `unsafe`, unlike changing the environment in place.
pub fn choose() {
    if !cfg!(target_os = "linux") || std::env::var_os(SWITCH).is_some() || has_gpu() {
        return;
    }
    if let Ok(program) = std::env::current_exe() {
        // If this fails, the window is only slower.
        let _ = Command::new(program).args(std::env::args_os().skip(1)).env(SWITCH, "1").exec();
    }
}

fn has_gpu() -> bool {
    let devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.map(|device| device.file_name()).any(|name| name.as_encoded_bytes().starts_with(b"renderD"))
}
