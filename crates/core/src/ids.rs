//! Ids that cannot be mistaken for one another.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

macro_rules! id {
    ($name:ident) => {
        #[derive(
            Debug,
            Clone,
            Default,
            PartialEq,
            Eq,
            Hash,
            PartialOrd,
            Ord,
            Serialize,
            Deserialize,
            TS,
            JsonSchema,
        )]
        #[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(transparent))]
        #[schemars(inline)]
        pub struct $name(pub String);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

id!(ProjectId);
id!(BatchId);
id!(TaskId);
