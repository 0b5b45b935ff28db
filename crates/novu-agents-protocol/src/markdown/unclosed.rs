//! Finds what a text leaves open at its end. The parser decides; we read what it left as plain text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::outline::{indent, line_start};
use super::parse;

pub(super) enum Unclosed {
    Fence(Fence),
    /// Runs of `*`, `_`, `~` or backticks, and link brackets, in order. Empty when nothing is open.
    Markers(Vec<Range<usize>>),
}

pub(super) struct Fence {
    /// The opening line, from its first column to past its line break.
    pub opening: Range<usize>,
    /// The line that would close it.
    pub closing: String,
}

pub(super) fn unclosed(text: &str) -> Unclosed {
    let mut fence = None;
    let mut plain: Vec<Range<usize>> = Vec::new();
    let (mut is_code, mut has_code_ended) = (false, false);
    for (event, range) in parse(text) {
        // In a tight list, text follows a code block with no paragraph's start between them.
        if has_code_ended && !matches!(event, Event::End(_)) {
            plain.clear();
            (fence, is_code, has_code_ended) = (None, false, false);
        }
        match event {
            Event::End(TagEnd::CodeBlock) => has_code_ended = true,
            Event::Start(
                Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. },
            ) => {}
            // The parser pads a half-written row with empty cells.
            Event::Start(Tag::TableCell) if range.is_empty() => {}
            // Inline markers cannot reach into another block, so only the last block's count.
            Event::Start(_) | Event::Rule => {
                plain.clear();
                is_code = matches!(event, Event::Start(Tag::CodeBlock(_)));
                fence =
                    matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))).then_some(range);
            }
            Event::Text(_) => plain.push(range),
            _ => {}
        }
    }
    match fence.and_then(|block| open_fence(text, block, plain.last())) {
        Some(fence) => Unclosed::Fence(fence),
        None => Unclosed::Markers(if is_code { Vec::new() } else { open_markers(text, &plain) }),
    }
}

/// A fence is closed when its block has more to it than the opening line and the code.
fn open_fence(text: &str, block: Range<usize>, last_code: Option<&Range<usize>>) -> Option<Fence> {
    let line_end = text[block.start..].find('\n').map_or(text.len(), |index| block.start + index + 1);
    let marker_start = block.start + text[block.start..].find(['`', '~'])?;
    let marker = char::from(text.as_bytes()[marker_start]);
    if text[last_code.map_or(line_end, |code| code.end)..].contains(marker) {
        return None;
    }
    let mut closing = indent(text, marker_start);
    closing.extend(text[marker_start..].chars().take_while(|c| *c == marker));
    Some(Fence { opening: line_start(text, block.start)..line_end, closing })
}

fn open_markers(text: &str, plain: &[Range<usize>]) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let (mut runs, mut brackets): (Vec<Range<usize>>, Vec<Range<usize>>) = Default::default();
    for at in plain.iter().flat_map(Clone::clone).filter(|at| *at == 0 || bytes[at - 1] != b'\\') {
        match (bytes[at], runs.last_mut()) {
            (marker, Some(run)) if run.end == at && bytes[run.start] == marker => run.end += 1,
            (b'*' | b'_' | b'~' | b'`', _) => runs.push(at..at + 1),
            (b'[', _) => brackets.push(at - usize::from(text[..at].ends_with('!'))..at + 1),
            // Brackets with no address after them, as in `[1] `, are only text.
            (b']', _) if bytes.get(at + 1).is_some_and(|next| *next != b'(') => drop(brackets.pop()),
            _ => {}
        }
    }
    let mut runs = openers(text, runs);
    runs.extend(brackets);
    runs.sort_by_key(|run| run.start);
    // Whatever follows an open backtick is code.
    let code = runs.iter().position(|run| bytes[run.start] == b'`');
    runs.truncate(code.map_or(runs.len(), |index| index + 1));
    runs
}

/// The parser does not pair the markers of `**注意：**请`, but their writer has closed that span.
fn openers(text: &str, runs: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut open: Vec<Range<usize>> = Vec::new();
    for run in runs {
        let can_close = !text[..run.start].ends_with(char::is_whitespace)
            && text[run.end..].starts_with(char::is_alphanumeric);
        let closed = open.pop_if(|opener| can_close && text[opener.clone()] == text[run.clone()]);
        if closed.is_none() && can_open(text, &run) {
            open.push(run);
        }
    }
    open
}

/// Spares `2*3`, `snake_case`, `a * b`, `*.log`, `**/*.rs` and `~5 km`.
fn can_open(text: &str, run: &Range<usize>) -> bool {
    let (before, after) = (text[..run.start].chars().next_back(), text[run.end..].chars().next());
    match &text[run.clone()] {
        marker if marker.starts_with('`') => true,
        _ if after.is_some_and(char::is_whitespace) => false,
        "*" | "_" if after.is_some_and(|c| ".,;/)]}".contains(c)) => false,
        "**" if text[run.end..].starts_with("/*") => false,
        marker if marker.starts_with('_') => !before.is_some_and(char::is_alphanumeric),
        "*" => after.is_none() || !before.is_some_and(|c| c.is_ascii_alphanumeric()),
        "~" => after.is_none(),
        _ => true,
    }
}
