//! Markdown as a tree of nodes, from which the page builds elements. HTML in it stays text.

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Alignment, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};
use url::Url;

use crate::brief::brief;
use crate::plain_text::plain_text;
use crate::snapshot::{Message, Sender};

/// Deeper markup is left out and its text kept, so that nothing recurses without bound.
const DEPTH: usize = 24;

fn parse(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

/// The address as a browser reads it, if following it runs nothing.
pub(super) fn safe_url(text: &str) -> Option<String> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto")).map(String::from)
}

/// The start of a message, without its markup.
pub(super) fn preview(message: &Message) -> String {
    let start = brief(plain_text(&message.markdown, &message.card));
    let (mut preview, markup) =
        if message.sender == Sender::User { (start, String::new()) } else { (String::new(), start) };
    for event in parse(&markup) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                preview += &text
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link)
            | Event::Start(_) => {}
            _ => preview.push(' '),
        }
    }
    match (preview.trim(), message.files.first()) {
        ("", Some(file)) => brief(&file.filename),
        (preview, _) => preview.to_owned(),
    }
}

/// Text as it was typed, in which only a web address means something.
pub(super) fn plain_nodes(text: &str) -> Vec<Value> {
    let mut finder = LinkFinder::new();
    let node = |span: linkify::Span| match span.kind().and_then(|_| safe_url(span.as_str())) {
        Some(url) => json!({"tag": "link", "url": url, "children": [span.as_str()]}),
        None => span.as_str().into(),
    };
    finder.kinds(&[LinkKind::Url]).spans(text).map(node).collect()
}

/// Makes links of the bare addresses, outside links and code.
fn with_links(nodes: Vec<Value>) -> Vec<Value> {
    let link = |mut node: Value| {
        if let Value::String(text) = &node {
            return plain_nodes(text);
        }
        if !matches!(node["tag"].as_str(), Some("link" | "image" | "code" | "pre"))
            && let Value::Array(children) = &mut node["children"]
        {
            *children = with_links(std::mem::take(children));
        }
        vec![node]
    };
    nodes.into_iter().flat_map(link).collect()
}

/// Each is a string, or `{tag, children}` with what else its tag needs.
pub(super) fn nodes(text: &str) -> Vec<Value> {
    let mut tree = Tree::default();
    for event in parse(text) {
        match event {
            Event::Start(tag) => tree.start(tag),
            Event::End(_) => tree.end(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                tree.push(text.as_ref().into())
            }
            Event::Code(text) => tree.push(json!({"tag": "code", "children": [text.as_ref()]})),
            Event::SoftBreak | Event::HardBreak => tree.push(json!({"tag": "br", "children": []})),
            Event::Rule => tree.push(json!({"tag": "hr", "children": []})),
            Event::TaskListMarker(is_done) => tree.push(if is_done { "☑ " } else { "☐ " }.into()),
            _ => {}
        }
    }
    // A link's definition alone would leave nothing to see.
    if tree.children.is_empty() { plain_nodes(text.trim()) } else { with_links(tree.children) }
}

#[derive(Default)]
struct Tree {
    /// The open elements, outermost first, each with its earlier siblings.
    open: Vec<(Value, Vec<Value>)>,
    /// Those of the innermost.
    children: Vec<Value>,
    /// How many more are open beyond [`DEPTH`].
    left_out: usize,
    columns: Vec<Alignment>,
}

impl Tree {
    fn push(&mut self, node: Value) {
        match (self.children.last_mut(), node) {
            (Some(Value::String(earlier)), Value::String(text)) => earlier.push_str(&text),
            (_, node) => self.children.push(node),
        }
    }

    fn start(&mut self, tag: Tag) {
        if self.open.len() == DEPTH {
            self.left_out += 1;
            return;
        }
        let element = self.element(tag);
        self.open.push((element, std::mem::take(&mut self.children)));
    }

    fn end(&mut self) {
        if self.left_out > 0 {
            self.left_out -= 1;
        } else if let Some((mut element, siblings)) = self.open.pop() {
            element["children"] = std::mem::replace(&mut self.children, siblings).into();
            self.children.push(element);
        }
    }

    fn element(&mut self, tag: Tag) -> Value {
        let name = match tag {
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                return json!({"tag": "link", "url": safe_url(&format!("mailto:{dest_url}"))});
            }
            Tag::Link { dest_url, .. } => return json!({"tag": "link", "url": safe_url(&dest_url)}),
            Tag::Image { dest_url, .. } => return json!({"tag": "image", "url": safe_url(&dest_url)}),
            Tag::List(Some(start)) => return json!({"tag": "ol", "start": start}),
            Tag::Heading { level, .. } => return json!({"tag": "heading", "level": level as u8}),
            Tag::TableCell => return self.cell(),
            Tag::Table(columns) => {
                self.columns = columns;
                "table"
            }
            Tag::TableHead => "thead",
            Tag::TableRow => "tr",
            Tag::Paragraph | Tag::HtmlBlock => "p",
            Tag::BlockQuote(_) => "blockquote",
            Tag::CodeBlock(_) => "pre",
            Tag::List(None) => "ul",
            Tag::Item => "li",
            Tag::Emphasis => "em",
            Tag::Strong => "strong",
            Tag::Strikethrough => "del",
            _ => "span",
        };
        json!({"tag": name})
    }

    fn cell(&self) -> Value {
        let is_header = self.open.last().is_some_and(|(row, _)| row["tag"] == "thead");
        let align = match self.columns.get(self.children.len()) {
            Some(Alignment::Center) => "center",
            Some(Alignment::Right) => "right",
            _ => "left",
        };
        json!({"tag": if is_header { "th" } else { "td" }, "align": align})
    }
}
