//! Speaks to a cluster through the user's own `kubectl`, so that their contexts and sign-in plugins work.

mod kubectl;
pub mod manifest;
mod pace;
pub mod status;

use coppice_core::{Error, ErrorCode};
pub use kubectl::{Calls, Cluster};
pub use manifest::Order;

/// Why a pod cannot be had or reached just now. None of these is a task's fault.
#[derive(Debug, Clone, PartialEq)]
pub enum Trouble {
    /// It passes by itself, as when a quota is full. The words follow "waiting for a pod:".
    Wait(String),
    SignIn(String),
    /// A setting, the image or a permission is wrong.
    Fix(Error),
    /// The pod's node has stopped answering the cluster. Its program may or may not be running.
    Unreachable(String),
}

impl Trouble {
    pub fn fix(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Fix(Error::new(ErrorCode::Sandbox, message, hint))
    }

    /// Whether every pod of the sandbox will meet it until the human acts.
    pub fn needs_human(&self) -> bool {
        matches!(self, Self::SignIn(_) | Self::Fix(_))
    }

    pub fn error(&self) -> Error {
        let (message, hint) = match self {
            Self::Fix(error) => return error.clone(),
            Self::Wait(why) => (format!("No pod can be had: {why}"), "Try again later."),
            Self::SignIn(said) => (
                format!("Your sign-in to the cluster has expired or was refused: {said}"),
                "Sign in again, until `kubectl get pods` works.",
            ),
            Self::Unreachable(node) => (
                format!("Its pod is unreachable, because the node {node} has stopped answering"),
                "It may still be running, so it is not started again. Wait for the node, or stop the task and resume it to go on from its last checkpoint.",
            ),
        };
        Error::new(ErrorCode::Sandbox, message, hint)
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Fix(error)
    }
}
