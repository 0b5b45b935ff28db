//! What the playground keeps of a request beyond the request log.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

/// It travels to the request log among the request's extensions.
#[derive(Debug, PartialEq)]
pub(crate) struct Trace {
    pub arrived: SystemTime,
    /// Read from the body when the page first lists the request.
    pub subject: OnceLock<Subject>,
    pub completion: OnceLock<Completion>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Completion {
    pub took: Duration,
    /// The start of the response's body.
    pub response: String,
}

/// What a request's body is about.
#[derive(Debug, PartialEq)]
pub(crate) struct Subject {
    pub conversation_id: String,
    pub has_files: bool,
    /// Its events' types, or its members' names.
    pub parts: String,
}
