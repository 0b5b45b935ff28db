use super::RESERVE;
use super::unclosed::{Fence, Unclosed, unclosed};

/// Each round parses the text again, so after these the search gives up on all that is open.
const CAREFUL_ROUNDS: usize = 4;

/// Half-written markdown as it can be shown: open spans and fences are closed, and a link or
/// marker that is still being written is held back. `None` while there is nothing to read.
pub fn preview(text: &str) -> Option<String> {
    let shown = close(text);
    shown.chars().any(|c| !c.is_ascii_punctuation() && !crate::text::is_space(c)).then_some(shown)
}

/// Markdown that will never be finished: balanced, unless that would hold words back for good.
pub fn broken_off(text: &str) -> String {
    let words = text.trim_end_matches(|c: char| c.is_ascii_punctuation() || c.is_whitespace());
    preview(text).filter(|shown| shown.starts_with(words)).unwrap_or_else(|| text.into())
}

fn close(mut text: &str) -> String {
    for round in 0..2 * CAREFUL_ROUNDS {
        text = text.trim_end();
        let cut = match unclosed(text) {
            Unclosed::Fence(fence) => match close_fence(text, &fence) {
                Some(closed) => return closed,
                None => fence.opening.start,
            },
            Unclosed::Markers(markers) => {
                let (Some(first), Some(last)) = (markers.first(), markers.last()) else { return text.into() };
                let link = markers.iter().find(|marker| text[..marker.end].ends_with('['));
                let has_room = markers.iter().map(|marker| marker.len()).sum::<usize>() <= RESERVE;
                if link.is_none() && last.end < text.len() && has_room {
                    let closers = markers.iter().rev().map(|marker| &text[marker.clone()]);
                    let closed: String = std::iter::once(text).chain(closers).collect();
                    if matches!(unclosed(&closed), Unclosed::Markers(left) if left.is_empty()) {
                        return closed;
                    }
                }
                if round < CAREFUL_ROUNDS { link.unwrap_or(last).start } else { first.start }
            }
        };
        text = &text[..cut];
    }
    String::new()
}

/// `None` until the fence has code in it.
fn close_fence(text: &str, fence: &Fence) -> Option<String> {
    let (earlier_lines, last_line) = text.rsplit_once('\n')?;
    let is_half_closed = fence.closing.starts_with(last_line);
    let code_end = if is_half_closed { earlier_lines.len() } else { text.len() };
    let has_room = fence.closing.len() < RESERVE;
    (code_end > fence.opening.end && has_room).then(|| format!("{}\n{}", &text[..code_end], fence.closing))
}
