//! A client for Novu Agents that sends only what is valid, and resends only when that is safe.
//!
//! ```no_run
//! use novu_agents::{Client, Reply, ReplyRequest};
//!
//! # async fn example() -> novu_agents::Result<()> {
//! let client = Client::new()?; // reads NOVU_SECRET_KEY
//! let request = ReplyRequest::new("6710f3a2c4b5d6e7f8091a2b", "slack-helpdesk", Reply::new("**Done.**"));
//! let sent = client.send_reply("helpdesk", request).await?;
//! # Ok(()) }
//! ```

#[cfg(feature = "bindings")]
#[doc(hidden)]
pub mod bindings;
#[cfg(feature = "blocking")]
pub mod blocking;
mod client;
mod error;
mod options;
#[rustfmt::skip]
#[allow(dead_code)]
#[path = "generated/routes.rs"]
mod routes;
#[cfg(feature = "blocking")]
mod runtime;
mod secret;
mod transport;

pub use client::{Client, validate_reply};
pub use error::{ErrorKind, NovuError, Result};
pub use novu_agents_protocol::replay::Outcome;
pub use novu_agents_protocol::types::*;
pub use options::{CallOptions, ClientBuilder, Region};
