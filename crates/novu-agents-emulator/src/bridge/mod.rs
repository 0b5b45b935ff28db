//! An agent's bridge as Novu sees it: where it is, how it is called, and what came of a call.

mod call;
mod record;
mod status;
mod target;

pub(crate) use call::{call, sign};
pub use record::{Attempt, DeliveryFailure, DeliveryRecord, DeliveryStatus};
pub(crate) use status::{BridgeStatus, Health};
pub(crate) use target::Target;
