//! Confines writes with Landlock, which needs no privilege and no other program.

use std::path::PathBuf;
use std::sync::OnceLock;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, path_beneath_rules,
};

/// The first version that covers both renaming and truncating.
const VERSION: ABI = ABI::V3;

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::from_write(VERSION))?.create()
}

pub fn is_available() -> bool {
    static FOUND: OnceLock<bool> = OnceLock::new();
    *FOUND.get_or_init(|| ruleset().is_ok())
}

/// From now on this thread, and all that it starts, can write only beneath `writable`.
pub fn restrict(writable: &[PathBuf]) -> Result<(), RulesetError> {
    // Terminals and /dev/null, and the files through which a browser sets up its own sandbox.
    let special = path_beneath_rules(["/dev", "/proc"], AccessFs::WriteFile | AccessFs::Truncate);
    let places = path_beneath_rules(writable, AccessFs::from_write(VERSION));
    ruleset()?.add_rules(special)?.add_rules(places)?.restrict_self().map(drop)
}
