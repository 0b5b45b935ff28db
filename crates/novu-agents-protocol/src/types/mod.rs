//! Every data type that users see.
//!
//! The files here hold the types whose generated form would lose a rule, and helpers on the generated ones.

mod card;
mod content;
mod file;
mod reply_request;
mod skill;

pub use content::Content;
pub use reply_request::{Edit, Reply, ReplyAction, ReplyRequest, Typing};

pub use crate::chat::types::*;
pub use crate::delivery::{LlmMessage, ToolDecision};
pub use crate::generated::cards::*;
pub use crate::generated::deliveries::*;
pub use crate::generated::management::*;
pub use crate::generated::reply::*;
pub use crate::generated::signals::*;
pub use crate::generated::turns::*;
pub use crate::rules::Violation;
