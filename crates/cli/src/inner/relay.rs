//! Runs an agent CLI in print mode: gives it its prompt on standard input, shows its JSON events
//! as text, passes on what they say, and ends as it does.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;

use coppice_api::{Error, Result};
use coppice_core::text;
use coppice_terminal::Phase;
use tokio::io::{AsyncBufReadExt, BufReader};

#[derive(clap::Args)]
pub struct Args {
    cli: String,
    prompt: PathBuf,
    #[arg(last = true, required = true)]
    argv: Vec<String>,
}

pub async fn run(args: Args) -> Result<()> {
    let cli = super::cli(&args.cli)?;
    let failed = |cause| Error::storage(format_args!("run {}", args.argv[0]), cause);
    let prompt = std::fs::File::open(&args.prompt).map_err(failed)?;
    let mut agent = tokio::process::Command::new(&args.argv[0])
        .args(&args.argv[1..])
        .stdin(prompt)
        .stdout(Stdio::piped())
        .spawn()
        .map_err(failed)?;
    if let Some(output) = agent.stdout.take() {
        let mut lines = BufReader::new(output).split(b'\n');
        let mut began = false;
        while let Some(line) = lines.next_segment().await.map_err(failed)? {
            let shown = match serde_json::from_slice(&line) {
                Ok(event) => {
                    let mut heard = cli.event(&event);
                    heard.phase = (!std::mem::replace(&mut began, true)).then_some((Phase::Working, None));
                    let shown = heard.shown.take();
                    super::tell(heard).await;
                    shown
                }
                Err(_) => Some(String::from_utf8_lossy(&line).into_owned()),
            };
            if let Some(shown) = shown.filter(|shown| !shown.is_empty()) {
                let _ = writeln!(std::io::stdout(), "{}", text::inert(&shown));
            }
        }
    }
    let status = agent.wait().await.map_err(failed)?;
    std::process::exit(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}
