use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use coppice_api::calls::GetBranches;
use coppice_api::{Error, Home, Result};

use crate::App;

/// Let an MCP client start and supervise tasks. The client becomes a coordinator for this repository
#[derive(clap::Args)]
pub struct Args {
    /// Serve over HTTP on loopback, with a bearer token, instead of on standard input and output
    #[arg(long)]
    http: bool,
    /// The port for --http; 0 picks a free one
    #[arg(long, default_value_t = 7501, requires = "http")]
    port: u16,
    /// Offer no tools unless started inside a task
    #[arg(long, hide = true)]
    task_only: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if !args.http {
        return coppice_mcp::serve_stdio(app.client.clone(), args.task_only).await;
    }
    app.client.call_again(GetBranches::default()).await?;
    let (listener, url) = coppice_mcp::bind_http(args.port).await?;
    let (file, token) = token(&app.client.home)?;
    let started = serde_json::json!({ "url": url, "token_file": file });
    app.out
        .print(&started, |_| format!("Serving {url}\nSend the contents of {file} as the bearer token."))?;
    coppice_mcp::serve_http(app.client.clone(), listener, &token).await
}

/// The token lasts, so that a client set up once keeps working. It is never printed.
fn token(home: &Home) -> Result<(String, String)> {
    let path = home.data().join("mcp-token");
    let failed = |cause| Error::storage(format_args!("use {}", path.display()), cause);
    let mut token = std::fs::read_to_string(&path).unwrap_or_default().trim().to_owned();
    if token.is_empty() {
        token = uuid::Uuid::new_v4().simple().to_string();
        let file = std::fs::File::options().create(true).write(true).truncate(true).mode(0o600).open(&path);
        file.and_then(|mut file| file.write_all(token.as_bytes())).map_err(failed)?;
    }
    Ok((path.display().to_string(), token))
}
