//! A stand-in for Novu Agents on loopback, for tests and development.
//!
//! It answers the reply, ingest, management and web chat routes as Novu's server does, quirks included, keeps what the
//! user would see, calls an agent's bridge when a [`User`] acts, and fails on request.
//! It reads raw JSON and has its own copy of the server's
//! rules, so that it can judge a client.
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
mod builder;
mod caller;
mod chat;
mod control;
mod effects;
mod emulator;
mod error;
mod fault;
mod json;
mod managed;
mod playground;
mod release;
mod request_log;
mod rows;
mod server;
mod snapshot;
mod state;
mod text;
mod uploads;
mod user;
mod world;

pub use builder::Builder;
pub use caller::{Attempt, Delivery, DeliveryFailure, DeliveryRecord, DeliveryStatus, WaitError};
pub use emulator::Emulator;
pub use error::ControlError;
pub use fault::{Fault, RandomFaults};
pub use managed::Step;
pub use release::Release;
pub use request_log::RecordedRequest;
pub use snapshot::{
    Activity, ActivityKind, Attachment, Conversation, HumanRequest, Message, Plan, PlanStatus, PlanStep,
    Sender, Status, Trigger,
};
pub use user::{User, UserAction, UserFile};
pub use world::{NewConversation, Switches, UnknownConversation};
