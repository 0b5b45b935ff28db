//! Finds where a text's blocks begin, and what encloses each.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::parse;

#[derive(Default)]
pub(super) struct Outline {
    /// The lines on which a block begins, except those that would leave a heading or nothing before them.
    pub breaks: Vec<Break>,
    pub last: Leaf,
}

pub(super) struct Break {
    pub at: usize,
    /// How many quotes, lists and items it is in.
    pub depth: usize,
    /// Where the markers of those items are.
    pub items: Vec<usize>,
}

/// A block that holds no other.
#[derive(Default)]
pub(super) struct Leaf {
    pub start: usize,
    pub items: Vec<usize>,
    pub kind: Kind,
}

#[derive(Default)]
pub(super) enum Kind {
    #[default]
    Prose,
    Code,
    /// Where the lines of its body begin, and the cells of the last.
    Table {
        rows: Vec<usize>,
        cells: Vec<usize>,
    },
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut reader = Reader { text, ..Reader::default() };
        for (event, range) in parse(text) {
            let source = &text[range.clone()];
            reader.read(&event, range.start + source.len() - source.trim_ascii_start().len());
        }
        reader.outline
    }
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    outline: Outline,
    depth: usize,
    items: Vec<usize>,
    last_start: usize,
    is_in_leaf: bool,
    may_break: bool,
}

impl Reader<'_> {
    fn read(&mut self, event: &Event<'_>, start: usize) {
        match (event, &mut self.outline.last.kind) {
            (Event::Start(tag @ (Tag::BlockQuote(_) | Tag::List(_) | Tag::Item)), _) => {
                self.end_leaf();
                self.begin_block(start);
                self.depth += 1;
                self.items.extend((*tag == Tag::Item).then_some(start));
            }
            (Event::End(tag @ (TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item)), _) => {
                self.end_leaf();
                self.depth -= 1;
                self.items.pop_if(|_| *tag == TagEnd::Item);
            }
            (Event::Start(Tag::TableRow), Kind::Table { rows, cells }) => {
                rows.push(line_start(self.text, start));
                cells.clear();
            }
            (Event::Start(Tag::TableCell), Kind::Table { cells, .. }) => cells.push(start),
            (Event::Start(Tag::Table(_)), _) => {
                self.begin_leaf(start, Kind::Table { rows: Vec::new(), cells: Vec::new() });
            }
            (Event::Start(Tag::CodeBlock(_)), _) => self.begin_leaf(start, Kind::Code),
            (Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock), _) => {
                self.begin_leaf(start, Kind::Prose);
            }
            (Event::End(TagEnd::Heading(_)), _) => (self.is_in_leaf, self.may_break) = (false, false),
            (Event::End(TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::Table | TagEnd::HtmlBlock), _) => {
                self.end_leaf();
            }
            // The text of a tight list's item is in no paragraph.
            _ if !self.is_in_leaf => self.begin_leaf(start, Kind::Prose),
            _ => {}
        }
    }

    fn begin_block(&mut self, start: usize) {
        let line_break = self.text.get(self.last_start..start).and_then(|between| between.rfind('\n'));
        if let Some(line_break) = line_break.filter(|_| self.may_break) {
            let at = self.last_start + line_break + 1;
            self.outline.breaks.push(Break { at, depth: self.depth, items: self.items.clone() });
        }
        self.last_start = start;
    }

    fn begin_leaf(&mut self, start: usize, kind: Kind) {
        self.end_leaf();
        self.begin_block(start);
        self.outline.last = Leaf { start, items: self.items.clone(), kind };
        self.is_in_leaf = true;
    }

    fn end_leaf(&mut self) {
        self.may_break |= std::mem::take(&mut self.is_in_leaf);
    }
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |index| index + 1)
}

/// What starts another line inside the same quotes and list items as the text at `at`.
pub(super) fn indent(text: &str, at: usize) -> String {
    text[line_start(text, at)..at].chars().map(|c| if matches!(c, '>' | '\t') { c } else { ' ' }).collect()
}
