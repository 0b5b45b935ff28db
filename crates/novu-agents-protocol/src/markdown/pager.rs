use unicode_segmentation::UnicodeSegmentation;

use super::RESERVE;
use super::unclosed::{Fence, Unclosed, unclosed};

/// Cuts markdown into pages of a limited length, at the same places however the text is chunked.
///
/// The pages join up to the text, except that a code block too long for one page is closed at the
/// end of each and opened again on the next.
pub struct Pager {
    limit: usize,
    page: String,
    units: usize,
}

impl Pager {
    /// `limit` is in UTF-16 code units, and at least 512.
    pub fn new(limit: usize) -> Self {
        Self { limit: limit.max(8 * RESERVE) - RESERVE, page: String::new(), units: 0 }
    }

    /// Adds text, and returns the pages that it filled.
    pub fn push(&mut self, text: &str) -> Vec<String> {
        let mut filled = Vec::new();
        for character in text.chars() {
            self.page.push(character);
            self.units += character.len_utf16();
            while self.units > self.limit {
                filled.push(self.finish_page());
            }
        }
        filled
    }

    /// The page that is being written.
    pub fn page(&self) -> &str {
        &self.page
    }

    fn finish_page(&mut self) -> String {
        let text = std::mem::take(&mut self.page);
        let (cut, split_fence) = choose_cut(&text);
        let mut filled = text[..cut].to_owned();
        if let Some(Fence { opening, closing }) = split_fence {
            filled += if filled.ends_with('\n') { "" } else { "\n" };
            filled += &closing;
            self.page = if opening.len() < RESERVE { text[opening].into() } else { closing + "\n" };
        }
        self.page += &text[cut..];
        self.units = self.page.encode_utf16().count();
        filled
    }
}

/// Prefers the end of a paragraph, then of a line, then of a word, in the page's second half.
fn choose_cut(text: &str) -> (usize, Option<Fence>) {
    let last_character = text.grapheme_indices(true).next_back().map_or(0, |(index, _)| index);
    let is_late = |cut: &usize| *cut > text.len() / 2;
    let after = |separator: &str| {
        text[..last_character].rfind(separator).map(|at| at + separator.len()).filter(is_late)
    };
    let anywhere = Some(last_character).filter(is_late).unwrap_or(text.floor_char_boundary(text.len() - 1));
    let fine_cut = after("\n").or(after(" ")).unwrap_or(anywhere);

    match unclosed(&text[..fine_cut]) {
        Unclosed::Fence(fence) if !text[..fence.opening.start].trim().is_empty() => {
            (fence.opening.start, None)
        }
        Unclosed::Fence(fence) => (fine_cut, Some(fence).filter(|fence| fence.closing.len() < RESERVE)),
        Unclosed::Markers(markers) => {
            let paragraph =
                after("\n\n").filter(|cut| matches!(unclosed(&text[..*cut]), Unclosed::Markers(_)));
            let before_span = markers.first().map(|marker| marker.start).filter(|cut| *cut > text.len() / 8);
            (paragraph.or(before_span).unwrap_or(fine_cut), None)
        }
    }
}
