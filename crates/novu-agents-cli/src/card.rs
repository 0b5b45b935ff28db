//! A card as lines of text.

use serde_json::Value;

/// Its title, its subtitle and its elements in a frame. No line holds a line break.
pub fn lines(card: &Value) -> Vec<String> {
    let mut lines = vec![format!("╭─ {}", text(&card["title"]).replace('\n', " "))];
    let body = std::iter::once(text(&card["subtitle"])).chain(element(card));
    for part in body {
        lines.extend(part.lines().map(|line| format!("│  {line}")));
    }
    lines.push("╰─".to_owned());
    lines
}

fn element(node: &Value) -> Vec<String> {
    let member = |name: &str| text(&node[name]);
    let children = || elements(&node["children"]).flat_map(element).collect::<Vec<_>>();
    let joined = |list: &Value, of: fn(&Value) -> String| Vec::from_iter(elements(list).map(of)).join(" | ");
    match member("type").as_str() {
        "card" | "section" | "fields" => children(),
        "actions" => vec![children().join(" ")],
        "divider" => vec!["──".into()],
        "text" => vec![member("content")],
        "field" => vec![format!("{}: {}", member("label"), member("value"))],
        "table" => std::iter::once(&node["headers"])
            .chain(elements(&node["rows"]))
            .map(|row| joined(row, text))
            .collect(),
        "button" => vec![format!("[ {} ]", member("label"))],
        "select" | "radio_select" => {
            vec![format!(
                "[ {}: {} ]",
                member("label"),
                joined(&node["options"], |option| text(&option["label"]))
            )]
        }
        "image" => vec![format!("(image: {})", member("url"))],
        "link" | "link-button" => vec![format!("{} <{}>", member("label"), member("url"))],
        other => vec![format!("({other})")],
    }
}

/// The action id and value of the button or option with this label or id.
pub fn find_control(node: &Value, target: &str) -> Option<(String, Option<String>)> {
    let is_named = |control: &&Value| {
        ["label", "id"].iter().any(|name| text(&control[name]).eq_ignore_ascii_case(target))
    };
    let chosen = match node["type"] == "button" {
        true => Some(node).filter(is_named),
        false => elements(&node["options"]).find(is_named),
    };
    match chosen {
        Some(chosen) => Some((text(&node["id"]), chosen["value"].as_str().map(String::from))),
        None => elements(&node["children"]).find_map(|child| find_control(child, target)),
    }
}

pub fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
