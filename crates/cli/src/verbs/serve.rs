use std::fs::File;
use std::process::Stdio;

use coppice_api::wire::{self, Response};
use coppice_api::{Error, ErrorCode, Home, Result, env};
use tokio::io::AsyncReadExt;
use tokio::signal::unix::{SignalKind, signal};

use crate::{App, inner};

/// Run the engine in this terminal, with no window. Any other command starts it on demand
#[derive(clap::Args)]
pub struct Args {
    /// Run it in the background, and return once it is listening
    #[arg(long)]
    detach: bool,
    /// Do nothing if the last engine was stopped on purpose
    #[arg(long, hide = true, requires = "detach")]
    if_crashed: bool,
    /// This is the background process
    #[arg(long, hide = true)]
    detached: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if app.client.link.is_some() {
        return Err(Error::invalid(
            "`serve` runs an engine on this machine",
            "Use `coppice --host NAME engine start`.",
        ));
    }
    let home = &app.client.home;
    if args.detach {
        return if args.if_crashed && !home.engine_socket().exists() { Ok(()) } else { detach(home).await };
    }
    if args.detached {
        let _ = rustix::process::setsid();
    }
    let hosted = match coppice_engine::host(home.clone()).await? {
        Some(hosted) => hosted,
        None if args.detached => return Ok(()),
        None => {
            return Err(Error::new(
                ErrorCode::WrongState,
                "An engine is already running",
                "`coppice engine stop` ends it.",
            ));
        }
    };
    let listen = |kind| signal(kind).map_err(|cause| Error::storage("listen for signals", cause));
    let mut terminate = listen(SignalKind::terminate())?;
    let mut interrupt = listen(SignalKind::interrupt())?;
    if args.detached {
        inner::close_output();
    } else {
        app.out.say("The engine is running. Ctrl-C ends it; agents carry on.");
    }
    tokio::select! {
        () = hosted.stopped() => {}
        _ = terminate.recv() => hosted.stop().await,
        _ = interrupt.recv() => hosted.stop().await,
    }
    Ok(())
}

async fn detach(home: &Home) -> Result<()> {
    home.create()?;
    let failed = |cause| Error::storage("start the engine", cause);
    let log = File::options().create(true).append(true).open(home.engine_log()).map_err(failed)?;
    let mut command = tokio::process::Command::new(coppice_api::start::program()?);
    command
        .args(["serve", "--detached", "--json"])
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(log);
    if std::env::var_os(env::HOME).is_some_and(|set| !set.is_empty()) {
        command.env(env::HOME, home.data());
    }
    // The engine closes its output once it is listening, and before that writes only an error.
    let mut complaint = Vec::new();
    if let Some(mut output) = command.spawn().map_err(failed)?.stdout {
        output.read_to_end(&mut complaint).await.map_err(failed)?;
    }
    match serde_json::from_slice(&complaint) {
        Ok(Response::<()>::Error(error)) => Err(error),
        _ if home.engine_socket().exists() => Ok(()),
        _ => Err(wire::disconnected(format_args!("it did not start; see {}", home.engine_log().display()))),
    }
}
