//! Text for one line of a list.

/// The start of `text`, with an ellipsis where it was cut.
pub(crate) fn brief(text: &str) -> String {
    const CHARACTERS: usize = 240;
    text.char_indices()
        .nth(CHARACTERS)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
