//! The data types and rules of Novu Agents. Nothing here touches the network.
//!
//! Applications use the `novu-agents` crate, which re-exports what they need. This crate carries no
//! stability promise of its own: whatever is not re-exported there may change in any release.

pub mod channels;
pub mod chat;
pub mod delivery;
pub mod effect;
#[cfg(feature = "uniffi")]
mod ffi;
#[rustfmt::skip]
mod generated;
mod handwritten;
mod lenient;
pub mod limits;
pub mod management;
pub mod markdown;
pub mod probe;
pub mod replay;
pub mod rules;
pub mod signature;
mod string_set;
pub mod text;

pub use generated::errors::ErrorBody;
pub use lenient::parse_response;

/// Every data type that users see.
pub mod types {
    pub use crate::chat::types::*;
    pub use crate::delivery::{LlmMessage, ToolDecision};
    pub use crate::generated::cards::*;
    pub use crate::generated::deliveries::*;
    pub use crate::generated::management::*;
    pub use crate::generated::reply::*;
    pub use crate::generated::signals::*;
    pub use crate::generated::turns::*;
    pub use crate::handwritten::*;
    pub use crate::rules::Violation;
}

#[cfg(feature = "uniffi")]
uniffi::setup_scaffolding!();
