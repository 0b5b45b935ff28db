//! Markdown that arrives a piece at a time: showing it half written, and cutting it into messages.

mod pager;
mod preview;
mod unclosed;

pub use pager::Pager;
pub use preview::{broken_off, preview};

/// Kept free on each page for a line that closes a fence, or for the markers that a preview adds.
const RESERVE: usize = 64;
