//! Why a control was refused.

use std::fmt;

use crate::UnknownConversation;

/// A control that the emulator refused. Its message names the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ControlError {
    status: u16,
    message: String,
}

impl ControlError {
    pub(crate) fn new(status: u16, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self::new(400, message)
    }

    /// The request is sound, but the conversation has nothing for it to act on.
    pub(crate) fn impossible(message: impl ToString) -> Self {
        Self::new(409, message)
    }

    pub(crate) fn unknown_agent(identifier: &str) -> Self {
        Self::new(404, format!("the emulator has no agent {identifier:?}; add it first"))
    }

    /// The status that the HTTP control answers with.
    pub fn status(&self) -> u16 {
        self.status
    }
}

impl fmt::Display for ControlError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ControlError {}

impl From<UnknownConversation> for ControlError {
    fn from(error: UnknownConversation) -> Self {
        Self::new(404, error)
    }
}
