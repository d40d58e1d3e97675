//! The window's files, which the build script puts into this program. They hold nothing of the user's.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use coppice_api::{Error, ErrorCode, Result};

/// Each file's name and content, or why the build could not make them.
const FILES: Result<&[(&str, &[u8])], &str> = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; \
    img-src 'self' data:; media-src blob:; connect-src 'self'; worker-src 'self'; manifest-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

fn find(path: &str) -> Option<&'static [u8]> {
    FILES.ok()?.iter().find(|(name, _)| *name == path).map(|(_, content)| *content)
}

pub fn check() -> Result<()> {
    FILES.map(drop).map_err(|why| {
        Error::new(
            ErrorCode::Unsupported,
            format!("This copy of coppice lacks the pages that `coppice web` serves. When it was built, {why}"),
            "Build it again with Node 20.19 or later and npm's registry in reach: repeat `cargo install` with \
             --force, and with -vv to see npm's output. Every other command works as it is.",
        )
    })
}

pub async fn serve(uri: Uri) -> Response {
    let path = if uri.path() == "/" { "index.html" } else { uri.path().trim_start_matches('/') };
    let Some(content) = find(path) else { return StatusCode::NOT_FOUND.into_response() };
    let media_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("png") => "image/png",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    };
    // An asset's name has a hash of its content.
    let caching = if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, caching),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    (headers, content).into_response()
}
