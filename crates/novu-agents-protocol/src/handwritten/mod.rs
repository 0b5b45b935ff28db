//! Types whose generated form would lose a rule, and helpers on the generated ones.

mod card;
mod content;
mod file;
mod reply_request;
mod skill;

pub use content::Content;
pub use reply_request::{Edit, Reply, ReplyAction, ReplyRequest, Typing};
