//! The benchmark's baseline: a Tauri window with one xterm.js, and nothing else.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("../bench/bare/tauri.conf.json"))
}
