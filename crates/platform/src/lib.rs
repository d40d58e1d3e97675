//! What differs between Linux and macOS. No other crate asks which of them it was built for, but for the window's
//! own `platform` folder.
//!
//! A decision takes the [`System`] as an argument and does no I/O, so that both answers are tested on either.

pub mod allocator;
pub mod apparmor;
pub mod containers;
pub mod folders;
pub mod keychain;
#[cfg_attr(not(target_os = "linux"), path = "no_landlock.rs")]
pub mod landlock;
pub mod processes;
pub mod seatbelt;
pub mod watching;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum System {
    Linux,
    MacOs,
}

impl System {
    pub const CURRENT: Self = if cfg!(target_os = "macos") { Self::MacOs } else { Self::Linux };
}
