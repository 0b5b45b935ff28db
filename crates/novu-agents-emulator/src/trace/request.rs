//! The course of one request.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use super::Subject;

/// It travels to the request log among the request's extensions.
#[derive(Debug, PartialEq)]
pub(crate) struct Trace {
    pub arrived: SystemTime,
    pub subject: OnceLock<Subject>,
    /// The delivery whose turn was running, as far as Novu could tell.
    pub turn: OnceLock<u64>,
    /// What Novu left undone and did not say.
    pub dropped: OnceLock<Vec<String>>,
    pub completion: OnceLock<Completion>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Completion {
    pub took: Duration,
    /// The start of the response's body. None if the caller left first.
    pub response: Option<String>,
}

impl Trace {
    pub fn start() -> Self {
        let (subject, turn, dropped, completion) = Default::default();
        Self { arrived: SystemTime::now(), subject, turn, dropped, completion }
    }
}
