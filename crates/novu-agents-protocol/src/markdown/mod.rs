//! Markdown that arrives a piece at a time: showing it half written, and cutting it into messages.

mod pager;
mod preview;
mod unclosed;

pub use pager::Pager;
pub use preview::preview;
