//! Web chat as a subscriber sees it: credentials, requests, and the transcript that events add up to.

mod credentials;
mod event;
mod exchange;
mod fold;
mod history;
mod log;
mod messages;
mod parts;
pub mod requests;
mod sets;
mod snapshot;
mod transcript;

pub use credentials::mint;
pub use history::{CatchUp, conversation_page, conversation_status};
pub use transcript::Transcript;

pub use crate::generated::web_chat::{WebChatEvents as EventPage, WebChatReceipt as Receipt};

pub(crate) mod types {
    pub use super::credentials::ChatCredentials;
    pub use super::messages::ChatMessages;
    pub use super::parts::*;
    pub use super::sets::*;
    pub use super::snapshot::*;
}
