//! With no GPU, WebKitGTK composites every frame through a software OpenGL, which is several
//! times slower than its plain painting.

use coppice_platform::System;

const SWITCH: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";

/// The variable that turns compositing off, unless there is a GPU or the user has chosen.
pub fn variable() -> Option<(&'static str, String)> {
    let is_needed = System::CURRENT == System::Linux && std::env::var_os(SWITCH).is_none() && !has_gpu();
    is_needed.then(|| (SWITCH, "1".into()))
}

fn has_gpu() -> bool {
    let devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.map(|device| device.file_name()).any(|name| name.as_encoded_bytes().starts_with(b"renderD"))
}
