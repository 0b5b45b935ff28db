//! What the playground keeps of requests and turns, beyond the logs that a test reads.

mod request;
mod subject;
mod turn;

pub(crate) use request::{Completion, Trace};
pub(crate) use subject::Subject;
pub(crate) use turn::TurnTrace;
