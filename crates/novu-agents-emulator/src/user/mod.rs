//! The user of a conversation, as a test, the playground or a web chat client plays them.

mod action;
mod actor;
mod answers;
mod approvals;
mod chat;
mod choices;
mod handle;

pub use action::UserAction;
pub(crate) use actor::act;
pub(crate) use chat::{ChatInput, act_in_chat};
pub use handle::User;
