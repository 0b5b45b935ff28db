//! Pages keep to their limit and lose no text, and a preview never panics.

#![no_main]

use novu_agents_protocol::markdown::{Pager, preview};

const LIMIT: usize = 512;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut pager = Pager::new(LIMIT);
    let mut pages = pager.push(text);
    pages.push(pager.page().into());
    assert!(pages.iter().all(|page| page.encode_utf16().count() <= LIMIT));
    // A split fence adds lines, so the text is a subsequence of the pages.
    let mut shown = pages.iter().flat_map(|page| page.chars());
    assert!(text.chars().all(|written| shown.any(|character| character == written)));
    preview(pager.page());
});
