//! A stand-in for Novu Agents on loopback, for tests and development.
//!
//! It answers the reply, ingest, management and web chat routes as Novu's server does, quirks included,
//! keeps what the user would see, calls an agent's bridge when a [`User`] acts, and fails on request.
//! It reads raw JSON and has its own copy of the server's rules, so that it can judge a client.
//!
//! ```
//! use novu_agents_emulator::{Emulator, Fault};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let novu = Emulator::start().await?;
//! novu.user_says(novu.conversation_id(), "Where is my parcel?")?;
//! novu.inject(Fault::DropResponse);
//!
//! // Point the code under test at `novu.url()`, with `novu.secret_key()`.
//!
//! let conversation = novu.conversation(novu.conversation_id())?;
//! assert_eq!(conversation.messages[0].markdown.as_deref(), Some("Where is my parcel?"));
//! # Ok(())
//! # }
//! ```

mod api;
mod api_error;
mod bridge;
mod brief;
mod builder;
mod chat;
mod control;
mod delivery;
mod dispatcher;
mod downloads;
mod effects;
mod emulator;
mod error;
mod fault;
mod idempotency;
mod json;
mod managed;
mod oauth;
mod plain_text;
mod playground;
mod release;
mod request_log;
mod rows;
mod server;
mod snapshot;
mod state;
mod text;
mod trace;
mod uploads;
mod user;
mod websocket;
mod world;

pub use bridge::{Attempt, DeliveryFailure, DeliveryRecord, DeliveryStatus};
pub use builder::Builder;
pub use delivery::{Delivery, WaitError};
pub use emulator::Emulator;
pub use error::{ControlError, UnknownConversation};
pub use fault::{Fault, RandomFaults};
pub use release::Release;
pub use request_log::RecordedRequest;
pub use snapshot::{
    Activity, ActivityKind, Attachment, Conversation, HumanRequest, Message, Plan, PlanStatus, PlanStep,
    Sender, Status, Trigger,
};
pub use uploads::UserFile;
pub use user::{User, UserAction};
pub use world::{NewConversation, Step, Switches};
