//! The same tools over HTTP: on loopback only, stateless, behind a bearer token, and closed to
//! web pages by checks on `Host` and `Origin`.

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use coppice_api::{Client, Error, Result};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use crate::server::Server;

pub async fn bind_http(port: u16) -> Result<(TcpListener, String)> {
    let failed = |cause| {
        Error::invalid(format!("Could not listen on port {port}: {cause}"), "Choose another with --port.")
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
    let url = format!("http://{}/mcp", listener.local_addr().map_err(failed)?);
    Ok((listener, url))
}

pub async fn serve_http(client: Client, listener: TcpListener, token: &str) -> Result<()> {
    let failed = |cause| Error::invalid(format!("The HTTP server failed: {cause}"), "Start it again.");
    let server = Server::new(client).await?;
    let port = listener.local_addr().map_err(failed)?.port();
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(coppice_core::limits::MESSAGE_BYTES)
        .with_allowed_origins(["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{port}")))
        .enforce_origin_validation();
    // Requests share nothing, so each caller of `wait` must bring its own cursor.
    let service = StreamableHttpService::new(
        move || Ok(server.clone().forgetful()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let guard = middleware::from_fn_with_state(Arc::from(format!("Bearer {token}")), authorise);
    axum::serve(listener, axum::Router::new().nest_service("/mcp", service).layer(guard))
        .await
        .map_err(failed)
}

async fn authorise(State(expected): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
    // Every byte is compared, so the time taken says nothing of how many were right.
    let difference = given
        .iter()
        .zip(expected.as_bytes())
        .fold(0, |difference, (left, right)| difference | (left ^ right));
    if difference == 0 && given.len() == expected.len() {
        return next.run(request).await;
    }
    (
        StatusCode::UNAUTHORIZED,
        [(header::WWW_AUTHENTICATE, "Bearer")],
        "Send the token that `coppice mcp --http` named.",
    )
        .into_response()
}
