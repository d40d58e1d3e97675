//! Keeps a folder alike on two machines.
//!
//! Each side remembers how its files looked when the two last agreed, and sends those that look different now. A side
//! forgets a change only once the other has written it, so an exchange that is cut off is simply repeated.

mod folder;
mod name;
#[cfg(test)]
mod tests;
mod transfer;

pub use folder::{Folder, Kind, walk};
pub use name::Name;
pub use transfer::{Clash, receive_files, send_files};
