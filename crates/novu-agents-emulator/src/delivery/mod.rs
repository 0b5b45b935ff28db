//! A delivery once it is dispatched: sending it, and waiting for its turn to end.

mod send;
mod wait;

pub(crate) use send::{BridgeTimeouts, send_all};
pub(crate) use wait::DEFAULT_WAIT;
pub use wait::{Delivery, WaitError};
