//! `coppice web`: the window's pages over HTTP, and the API over WebSockets. It is one more client of the engine.

mod guard;
mod pages;
mod socket;
mod terminal;

use std::fs::File;
use std::io::Write;
use std::net::Ipv4Addr;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use coppice_api::calls::GetBranches;
use coppice_api::{Client, Error, Result};
use tokio::net::TcpListener;

pub struct Server {
    client: Client,
    listener: TcpListener,
    pub port: u16,
    /// Its lock tells the engine that the port in it is served.
    _port_file: File,
}

impl Server {
    pub async fn bind(mut client: Client, port: u16) -> Result<Self> {
        pages::check()?;
        coppice_engine::web_hosts(&client.home)?;
        let failed = |cause| {
            let hint =
                "If `coppice web` is running already, use that one. Otherwise choose another with --port.";
            Error::invalid(format!("Could not listen on port {port}: {cause}"), hint)
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let note_port = || {
            let mut file = File::create(client.home.web_port_file())?;
            file.lock_shared()?;
            write!(file, "{port}").map(|()| file)
        };
        let port_file = note_port().map_err(|cause| Error::storage("note the port", cause))?;
        if client.call_again(GetBranches::default()).await.is_err() {
            client.origin.repo = None;
        }
        client.origin.is_window = true;
        Ok(Self { client, listener, port, _port_file: port_file })
    }

    pub async fn serve(self) -> Result<()> {
        let api = Router::new()
            .route("/session", get(session))
            .route("/socket", get(socket::open))
            .route("/terminal", get(terminal::open))
            .fallback(async || axum::http::StatusCode::NOT_FOUND)
            .layer(middleware::from_fn_with_state(self.client.clone(), guard::require_key));
        let all = Router::new()
            .nest("/api", api)
            .fallback(get(pages::serve))
            .layer(middleware::from_fn_with_state(self.client.clone(), guard::require_own_site))
            .with_state(self.client);
        // A key press must not wait for a fuller packet.
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let failed = |cause| Error::invalid(format!("The web server failed: {cause}"), "Start it again.");
        axum::serve(listener, all).await.map_err(failed)
    }
}

async fn session(State(client): State<Client>) -> Response {
    let start = serde_json::json!({ "home": std::env::home_dir(), "path": client.origin.repo });
    ([(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")], start.to_string())
        .into_response()
}

/// The same caller, about the repository that a page has named.
fn about(client: &Client, repo: Option<String>) -> Client {
    let mut client = client.clone();
    client.origin.repo = repo;
    client
}
