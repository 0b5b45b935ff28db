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
mod lenient;
pub mod limits;
pub mod management;
pub mod markdown;
pub mod playground;
pub mod probe;
pub mod replay;
pub mod rules;
pub mod run;
#[cfg(feature = "schemars")]
pub mod schema;
pub mod signature;
mod string_set;
pub mod text;
pub mod types;

pub use generated::errors::ErrorBody;
pub use lenient::parse_response;

#[cfg(feature = "uniffi")]
uniffi::setup_scaffolding!();
