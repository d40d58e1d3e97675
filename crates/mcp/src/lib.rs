//! The MCP tools, as a thin client of the API. No tool approves, lands or deletes.
//!
//! Results are small refs; text stays on disk until `read` asks for it.

mod http;
mod refs;
mod server;
mod tools;

pub use http::{bind_http, serve_http};
pub use server::serve_stdio;
