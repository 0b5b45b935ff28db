//! A card as its channel shows it. Novu checks almost nothing in one, so no member's type is trusted.

use serde_json::{Value, json};

use super::markdown::{nodes, safe_url};
use crate::json::LooseJson;
use crate::world::{CardLayout, Thread};

const WHATSAPP_LABEL: usize = 20;
const WHATSAPP_TITLE: usize = 60;

/// `picks` has the value that the user last chose in each select.
pub(super) fn shown(card: &Value, picks: &Value, thread: &Thread) -> Value {
    let is_whatsapp = thread.conversation.platform == "whatsapp";
    let mut renderer = Renderer { layout: CardLayout::new(thread), is_whatsapp, picks };
    let image = card["imageUrl"].given().map(|url| json!({"type": "image", "url": link(url), "label": ""}));
    let children: Vec<_> = image.into_iter().chain(renderer.children(card, false)).collect();
    json!({"title": renderer.cut(&card["title"], WHATSAPP_TITLE), "subtitle": text(&card["subtitle"]), "children": children})
}

fn text(value: &Value) -> String {
    value.string().or_else(|| value.given().map(Value::to_string)).unwrap_or_default()
}

fn texts(list: &Value) -> Vec<String> {
    list.items().iter().map(text).collect()
}

fn link(url: &Value) -> Option<String> {
    safe_url(url.as_str()?)
}

fn omitted(label: String, reason: &str) -> Value {
    json!({"type": "omitted", "label": label, "reason": reason})
}

struct Renderer<'a> {
    layout: CardLayout<'a>,
    is_whatsapp: bool,
    picks: &'a Value,
}

impl Renderer<'_> {
    fn children(&mut self, parent: &Value, is_row: bool) -> Vec<Value> {
        parent["children"].items().iter().map(|child| self.element(child, is_row)).collect()
    }

    fn element(&mut self, element: &Value, is_in_row: bool) -> Value {
        let (kind, label) = (text(&element["type"]), text(&element["label"]));
        if let Err(reason) = self.layout.place(&kind, is_in_row) {
            return omitted(label, reason);
        }
        let style = text(&element["style"]);
        let mut shown = match kind.as_str() {
            "text" => json!({"nodes": nodes(&text(&element["content"])), "style": style}),
            "image" => json!({"label": text(&element["alt"]), "url": link(&element["url"])}),
            "divider" => json!({}),
            "link" | "link-button" => json!({"label": label, "url": link(&element["url"]), "style": style}),
            "section" | "fields" => json!({"children": self.children(element, false)}),
            "actions" => {
                json!({"children": self.children(element, true)})
            }
            "field" => json!({"label": label, "value": text(&element["value"])}),
            "table" => {
                let rows: Vec<_> = element["rows"].items().iter().map(texts).collect();
                json!({"headers": texts(&element["headers"]), "rows": rows, "align": texts(&element["align"])})
            }
            "button" => {
                json!({
                    "id": text(&element["id"]), "label": self.cut(&element["label"], WHATSAPP_LABEL), "style": style,
                    "value": element["value"].string(), "disabled": element["disabled"] == true,
                })
            }
            "select" | "radio_select" => select(element, &self.picks[text(&element["id"])]),
            _ => return omitted(kind, "no channel knows this element"),
        };
        shown["type"] = kind.into();
        shown
    }

    fn cut(&self, value: &Value, whatsapp_limit: usize) -> String {
        text(value).chars().take(if self.is_whatsapp { whatsapp_limit } else { usize::MAX }).collect()
    }
}

fn select(element: &Value, pick: &Value) -> Value {
    let option = |option: &Value| json!({"label": text(&option["label"]), "value": text(&option["value"]), "description": text(&option["description"])});
    json!({
        "id": text(&element["id"]),
        "label": text(&element["label"]),
        "placeholder": text(&element["placeholder"]),
        "value": pick.string().or(element["initialOption"].string()),
        "options": element["options"].items().iter().map(option).collect::<Vec<_>>(),
    })
}
