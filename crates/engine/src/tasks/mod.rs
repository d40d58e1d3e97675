//! What requests do to tasks: who is asking, making tasks, steering them, and showing them.

pub mod answers;
pub mod approvals;
pub mod batches;
pub mod caller;
pub mod changes;
pub mod drafting;
pub mod leases;
pub mod messages;
pub mod steering;
pub mod view;
