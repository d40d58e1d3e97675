//! What requests do to tasks: who is asking, making tasks, steering them, and showing them.

pub mod answers;
pub mod approvals;
pub mod attachments;
pub mod batches;
pub mod caller;
pub mod changes;
pub mod comments;
pub mod corrections;
pub mod decisions;
pub mod dialogs;
pub mod drafting;
pub mod editing;
pub mod inspection;
pub mod items;
pub mod leases;
pub mod messages;
pub mod notifying;
pub mod plan_edits;
pub mod questions;
pub mod steering;
pub mod view;
