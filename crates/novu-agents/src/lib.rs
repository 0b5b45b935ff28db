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

#[cfg(feature = "blocking")]
pub mod blocking;
mod bridge;
mod chat;
mod client;
mod clock;
mod error;
#[cfg(feature = "bindings")]
#[doc(hidden)]
pub mod host;
mod log;
mod manage;
mod options;
mod per_process;
mod playground;
#[rustfmt::skip]
#[path = "generated/routes.rs"]
mod routes;
#[cfg(feature = "blocking")]
mod runtime;
mod secret;
#[doc(hidden)]
pub mod store;
mod sync;
#[cfg(feature = "testing")]
pub mod testing;
mod transport;
mod turn;

pub use bridge::{
    Accepted, Agent, Answer, Bridge, BridgeBuilder, BridgeStats, Context, CutOff, Delivery, FileMode,
    HandlerError, Locals, MessageOptions, ModelRun, Next, Overlap, ResponseBody, SUPPRESS, TurnOutcome,
    TurnReport, remote_runner,
};
#[cfg(feature = "chat")]
pub use chat::{Chat, ChatBuilder};
pub use client::{Client, validate_reply};
pub use error::{BoxError, ErrorKind, FailedEffect, NovuError, Result};
pub use manage::{Agents, ConnectorOptions, Conversations, Paged, Skills};
pub use novu_agents_protocol::replay::Outcome;
pub use novu_agents_protocol::run::MessageFormat;
#[cfg(feature = "schemars")]
pub use novu_agents_protocol::schema::card_schema;
pub use novu_agents_protocol::types::*;
pub use options::{ClientBuilder, Region};
pub use transport::CallOptions;
pub use turn::{
    ApprovalCard, CancelReason, MessageHandle, Metadata, OutgoingMessage, Pending, Question, RelayWriter,
    Relayed, StreamWriter, Turn, TurnOptions,
};

#[cfg(doctest)]
#[doc = include_str!("../tests/compile_fail.md")]
struct CompileFail;
