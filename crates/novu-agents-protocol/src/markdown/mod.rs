//! Markdown that arrives a piece at a time: showing it half written, and cutting it into messages.

mod cut;
mod outline;
mod pager;
mod preview;
mod unclosed;

use pulldown_cmark::{OffsetIter, Options, Parser};

pub use pager::Pager;
pub use preview::{broken_off, preview};

/// Kept free on each page for a line that closes a fence, or for the markers that a preview adds.
const RESERVE: usize = 64;

fn parse(text: &str) -> OffsetIter<'_> {
    Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES).into_offset_iter()
}
