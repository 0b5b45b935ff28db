//! Chooses where a page ends, and what keeps both sides of that the same blocks.

use unicode_segmentation::UnicodeSegmentation;

use super::RESERVE;
use super::outline::{Break, Kind, Leaf, Outline, indent};
use super::unclosed::{Fence, Unclosed, unclosed};

/// Each enclosing item costs a line on the next page.
const DEEPEST_ITEMS: usize = 16;
/// How far back a sentence's end is looked for, since that can take quadratic time.
const SENTENCE_BYTES: usize = 2048;

pub(super) struct Cut {
    pub at: usize,
    /// Goes after the page that ends.
    pub closing: String,
    /// Goes before the rest.
    pub reopening: String,
}

impl Cut {
    /// Prefers the start of the outermost block in the page's second half. Code and tables start a page
    /// before they are cut.
    pub fn choose(text: &str) -> Self {
        let half = text.len() / 2;
        // A last line with no word yet may still become an item, a fence or a table's rule.
        let known = match text.rsplit_once('\n') {
            Some((lines, last)) if lines.len() > half && !last.contains(char::is_alphabetic) => lines,
            _ => text,
        };
        let Outline { breaks, last } = Outline::of(known);
        let outermost = breaks.iter().rev().filter(|block| block.at > half).min_by_key(|block| block.depth);
        let before_leaf = breaks.last().filter(|_| !matches!(last.kind, Kind::Prose));
        if let Some(block) = outermost.or(before_leaf) {
            return Self::before(text, block);
        }
        let at = place_inside(text, known, &last);
        match unclosed(&text[..at]) {
            Unclosed::Fence(fence) => Self::inside(text, &last, at, Some(fence)),
            Unclosed::Markers(markers) => {
                let span = markers.first().map(|marker| marker.start).filter(|span| *span > text.len() / 8);
                match (span.filter(|_| matches!(last.kind, Kind::Prose)), breaks.last()) {
                    (Some(span), _) if span > last.start => Self::inside(text, &last, span, None),
                    (Some(_), Some(block)) => Self::before(text, block),
                    _ => Self::inside(text, &last, at, None),
                }
            }
        }
    }

    fn before(text: &str, block: &Break) -> Self {
        Self { at: block.at, closing: String::new(), reopening: empty_items(text, &block.items) }
    }

    fn inside(text: &str, leaf: &Leaf, at: usize, fence: Option<Fence>) -> Self {
        let (indent, is_mid_line) = (indent(text, leaf.start), !text[..at].ends_with('\n'));
        let mut cut = Self { at, closing: String::new(), reopening: empty_items(text, &leaf.items) };
        let mut cells_before = 0;
        if let Some(Fence { opening, closing }) = fence.filter(|fence| fence.closing.len() < RESERVE) {
            let language = text[opening].get(closing.len()..).filter(|language| language.len() < RESERVE);
            cut.reopening += &format!("{closing}{}", language.unwrap_or("\n"));
            cut.closing = if is_mid_line { format!("\n{closing}") } else { closing };
        } else if let Kind::Table { rows, cells } = &leaf.kind
            && let Some(header) = rows.first().and_then(|body| text[..at].get(leaf.start..*body))
        {
            cut.reopening += &format!("{indent}{header}");
            cells_before = cells.iter().filter(|cell| **cell <= at).count();
        }
        if is_mid_line {
            cut.reopening += &(indent + &"| ".repeat(cells_before));
        }
        cut
    }
}

/// The end of a row or line, then of a sentence, then of a word, then of a character.
fn place_inside(text: &str, known: &str, leaf: &Leaf) -> usize {
    if let Kind::Table { rows, .. } = &leaf.kind
        && let [_, .., last_row] = rows[..]
    {
        return last_row;
    }
    let last_character = known.grapheme_indices(true).next_back().map_or(0, |(index, _)| index);
    let is_late = |at: &usize| *at > text.len() / 2 && *at > leaf.start;
    let after = |separator: char| known[..last_character].rfind(separator).map(|at| at + 1).filter(is_late);
    after('\n')
        .filter(|_| !matches!(leaf.kind, Kind::Table { .. }))
        .or_else(|| last_sentence(known).filter(is_late))
        .or_else(|| after(' '))
        .or(Some(last_character).filter(is_late))
        .unwrap_or(text.floor_char_boundary(text.len() - 1))
}

fn last_sentence(text: &str) -> Option<usize> {
    let from = text.floor_char_boundary(text.len().saturating_sub(SENTENCE_BYTES));
    let starts = text[from..].split_sentence_bound_indices().skip(1).map(|(at, _)| from + at);
    // Spares the `?` of an address.
    starts.filter(|at| text[..*at].ends_with(|c: char| c == ' ' || !c.is_ascii())).last()
}

/// A line with only the marker of each item. Without them, what is indented would read as code.
fn empty_items(text: &str, items: &[usize]) -> String {
    let line = |&item: &usize| {
        let marker = text[item..].split_ascii_whitespace().next().unwrap_or_default();
        format!("{}{marker}\n", indent(text, item))
    };
    items.iter().take(DEEPEST_ITEMS).map(line).collect()
}
