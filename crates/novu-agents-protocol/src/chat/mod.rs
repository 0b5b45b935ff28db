//! Web chat as a subscriber sees it: credentials, requests, and the transcript that events add up to.

mod approvals;
mod credentials;
mod event;
mod exchange;
mod fold;
mod history;
mod log;
mod messages;
mod metadata;
mod outgoing;
mod parts;
pub mod requests;
mod sets;
mod snapshot;
mod transcript;

pub use approvals::ApprovalSource;
pub use credentials::mint;
pub use history::{CatchUp, conversation_page, conversation_status, starts_with};
pub use transcript::Transcript;

pub use crate::generated::web_chat::{WebChatEvents as EventPage, WebChatReceipt as Receipt};

pub(crate) mod types {
    pub use super::credentials::ChatCredentials;
    pub use super::messages::ChatMessages;
    pub use super::parts::*;
    pub use super::requests::ChatSendOptions;
    pub use super::sets::*;
    pub use super::snapshot::*;
}
