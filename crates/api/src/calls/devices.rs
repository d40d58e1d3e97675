//! Requests about the browsers that `coppice web` lets in.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ListDevices {}

/// Makes a key that acts as the human. It is void unless it is first used within an hour. It replaces any key
/// of the same name that was never used.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct PairDevice {
    pub name: String,
}

/// Finds the device that a key belongs to, and notes that it was seen. An unknown key is `forbidden`.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
pub struct CheckDevice {
    pub key: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct RevokeDevice {
    pub id: i64,
}
