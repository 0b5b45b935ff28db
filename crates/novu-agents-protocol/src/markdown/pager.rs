use super::RESERVE;
use super::cut::Cut;

/// Cuts markdown into pages of a limited length, at the same places however the text is chunked.
///
/// The pages join up to the text, except that a block which is cut is opened again on the next page:
/// by its fence, its table's header, or the markers of its quotes and list items.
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
        let Cut { at, closing, reopening } = Cut::choose(&text);
        // Each page must get further through the text than the last.
        if units(&reopening) < units(&text[..at]).min(self.limit / 2) {
            self.page = reopening;
        }
        self.page += &text[at..];
        self.units = units(&self.page);
        text[..at].to_owned() + &closing
    }
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}
