//! Who is let in: a paired device, on a page of this site, under a name that the user has allowed.
//!
//! A key comes in a header. A cookie would also go to every other port of this host, such as a task's own server.

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use coppice_api::calls::CheckDevice;
use coppice_api::{Client, ErrorCode, Result};
use coppice_core::limits;

const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

#[derive(Clone)]
pub struct Key(String);

impl Key {
    fn from_headers(headers: &HeaderMap) -> Option<Self> {
        let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        // A page cannot give a WebSocket any other header.
        let mut protocols = text(headers, header::SEC_WEBSOCKET_PROTOCOL).unwrap_or_default().split(',');
        let key = bearer.or_else(|| protocols.find_map(|protocol| protocol.trim().strip_prefix("key.")))?;
        Some(Self(key.into()))
    }

    pub async fn check(&self, client: &Client) -> Result<()> {
        client.call_again(CheckDevice { key: self.0.clone() }).await.map(drop)
    }

    /// Returns once the key has been revoked, or when that can no longer be known.
    pub async fn ended(&self, client: &Client) {
        let Ok(mut events) = client.subscribe().await else { return };
        while self.check(client).await.is_ok() {
            // A revocation is announced as a change that may concern any project.
            loop {
                match events.next().await {
                    Ok(changed) if changed.project.is_some() => {}
                    Ok(_) => break,
                    Err(_) => return,
                }
            }
        }
    }
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Answers with the first of the page's protocols, so that its key is not sent back.
pub fn accept(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade
        .protocols(["coppice"])
        .max_message_size(2 * limits::MESSAGE_BYTES)
        .max_frame_size(2 * limits::MESSAGE_BYTES)
}

pub async fn require_key(State(client): State<Client>, mut request: Request, next: Next) -> Response {
    let refusal = || {
        let why = "This device is not paired. Open the link that `coppice web` prints.";
        (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], why).into_response()
    };
    let Some(key) = Key::from_headers(request.headers()) else { return refusal() };
    match key.check(&client).await {
        Ok(()) => {
            request.extensions_mut().insert(key);
            next.run(request).await
        }
        Err(error) if error.code == ErrorCode::Forbidden => refusal(),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "Coppice is not answering. Try again.").into_response(),
    }
}

pub async fn require_own_site(State(client): State<Client>, request: Request, next: Next) -> Response {
    let host = text(request.headers(), header::HOST).unwrap_or_default();
    let origin = text(request.headers(), header::ORIGIN);
    // Loopback still works while config.toml has a mistake in it.
    let allowed = coppice_engine::web_hosts(&client.home);
    match (refusal(host, origin, allowed.as_deref().unwrap_or_default()), &allowed) {
        (None, _) => next.run(request).await,
        (Some(why), Ok(_)) => (StatusCode::FORBIDDEN, why).into_response(),
        (Some(_), Err(_)) => {
            (StatusCode::FORBIDDEN, "Coppice's config.toml has a mistake, which `coppice doctor` names.")
                .into_response()
        }
    }
}

/// The host and port of an address, however much of it was typed.
fn authority(address: &str) -> String {
    let rest = address.trim().split_once("://").map_or(address.trim(), |(_, rest)| rest);
    let whole = rest.split('/').next().unwrap_or_default().to_lowercase();
    whole.strip_suffix(":443").or(whole.strip_suffix(":80")).unwrap_or(&whole).into()
}

fn refusal(host: &str, origin: Option<&str>, allowed: &[String]) -> Option<&'static str> {
    let host = host.to_lowercase();
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(&*host, |(name, _)| name);
    let is_listed =
        |wanted: &str| !wanted.is_empty() && allowed.iter().any(|entry| authority(entry) == wanted);
    let is_loopback = LOOPBACK.contains(&name);
    if !is_loopback && !is_listed(name) && !is_listed(&authority(&host)) {
        return Some(
            "Coppice does not answer to this name. Allow it under Devices in Settings, or in `web_hosts`.",
        );
    }
    // A tunnel may replace the Host with the loopback address that it forwards to.
    let is_own = |origin: &str| origin == authority(&host) || (is_loopback && is_listed(origin));
    origin
        .is_some_and(|origin| !is_own(&authority(origin)))
        .then_some("Another site's page cannot use Coppice.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_own_site_under_an_allowed_name_is_let_in() {
        let allowed = ["https://Box.example/".to_owned(), "lab.example:8443".to_owned(), String::new()];
        for (host, origin, is_let_in) in [
            ("127.0.0.1:7420", None, true),
            ("localhost:9000", Some("http://localhost:9000"), true),
            ("[::1]:7420", Some("http://[::1]:7420"), true),
            ("box.example", Some("https://box.example"), true),
            ("box.example:443", Some("https://box.example"), true),
            ("box.example:7420", Some("http://box.example:7420"), true),
            ("lab.example:8443", Some("https://lab.example:8443"), true),
            ("127.0.0.1:7420", Some("https://box.example"), true),
            ("", None, false),
            ("lab.example:9", None, false),
            ("localhost.example:7420", None, false),
            ("box.example.other.example", None, false),
            ("127.0.0.1:7420", Some("http://127.0.0.1:20009"), false),
            ("127.0.0.1:7420", Some("null"), false),
            ("127.0.0.1:7420", Some(""), false),
            ("box.example", Some("https://box.example:20009"), false),
            ("box.example", Some("https://other.example"), false),
        ] {
            assert_eq!(refusal(host, origin, &allowed).is_none(), is_let_in, "{host} from {origin:?}");
        }
    }
}
