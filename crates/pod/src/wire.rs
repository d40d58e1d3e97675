//! What the engine and a pod's keeper say to each other.
//!
//! Each stream of a link opens with one [`Request`], or from the keeper with the path of a forwarded socket. An image
//! may be older than the engine, so a change that an older keeper would misread needs a new [`VERSION`].

use std::path::PathBuf;

use coppice_terminal::Signal;
use coppice_terminal::mirror::{Part, Position};
use coppice_terminal::protocol::Spec;
use serde::{Deserialize, Serialize};

use crate::files::{Kind, Name};

pub const VERSION: u32 = 1;
/// Opens the line that comes before the streams. The version follows it.
pub const GREETING: &str = "coppice-pod";

pub const GIT_FOLDER: &str = "/coppice/git";
pub const HOLDER_SOCKET: &str = "/coppice/holder.sock";
pub const RECORD: &str = "/coppice/record";
pub const SETUP_RECORD: &str = "/coppice/setup";
pub const CACHE_FOLDER: &str = "/coppice/cache";
pub const CACHE_PORT: u16 = 7418;

/// Each but `Follow` and `Holder` ends in a [`Reply`](crate::frames::Reply).
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Files follow, to be written below this folder.
    Put(PathBuf),
    /// Replies with those of the files that it does not have, after it has asked the cache for them.
    Gather {
        folder: PathBuf,
        names: Vec<Name>,
        cache: Option<CacheAccess>,
    },
    /// Makes it a cache, for the pods that know this password.
    Serve {
        password: String,
    },
    CheckOut(Checkout),
    /// Runs the setup command, and replies with a [`SetUp`].
    SetUp(Job),
    Begin(Begin),
    /// For each folder, the pod's changes are sent, and then the engine's.
    Exchange,
    /// [`Event`]s come until one says that the program has ended.
    Follow(Position),
    /// The rest of the stream is a connection to the holder.
    Holder,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CacheAccess {
    pub address: std::net::IpAddr,
    pub password: String,
}

#[derive(Serialize, Deserialize)]
pub struct Checkout {
    pub worktree: PathBuf,
    pub history: PathBuf,
    /// Files of the history's folder, and where in the worktree each goes.
    pub copies: Vec<(Name, Name)>,
    /// The files that git here would see as changed, for want of their filter.
    pub filtered: Vec<Name>,
}

/// A program for the runner. It holds keys, so it has no `Debug`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Job {
    pub spec: Spec,
    /// Variables that it gets unless its container has them, from a Secret or from the image.
    pub defaults: Vec<(String, String)>,
    /// Those of its arguments that are paths of programs on the engine's machine. If the image has one elsewhere, it
    /// is found by its name.
    pub programs: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SetUp {
    /// `None` if it was killed.
    pub code: Option<i32>,
    pub log: String,
    pub is_out_of_memory: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Begin {
    pub job: Job,
    /// The folders to keep alike, with those of their files that their listing may leave out.
    pub folders: Vec<(Kind, PathBuf, Vec<Name>)>,
    /// The commit that the engine has already.
    pub start: String,
    /// The sockets in the pod that lead to the engine's machine.
    pub sockets: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A frame of bytes follows.
    Record(Part),
    /// There are files to fetch.
    Changed,
    /// A frame with the last screen follows.
    Ended(Ending),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// `end` is `None` if the holder was killed.
    Finished {
        end: Option<Signal>,
        is_out_of_memory: bool,
    },
    /// The pod is being shut down, and its program was ended for that.
    Evicted,
    /// The program's container has died.
    Vanished,
    NeverBegun,
}
