//! Becomes the holder of the program described on standard input.

use coppice_api::{Error, Result, wire};

pub fn run() -> Result<()> {
    // In a session of its own, no signal meant for the engine's terminal reaches it.
    let _ = rustix::process::setsid();
    let spec = serde_json::from_reader(std::io::stdin().lock()).map_err(wire::malformed)?;
    coppice_terminal::holder::run(spec, super::close_output).map_err(|cause| {
        print!("{cause}");
        Error::storage("hold the program", cause)
    })
}
