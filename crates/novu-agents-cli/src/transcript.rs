//! A conversation as text for a terminal.

use novu_agents_emulator::{Conversation, Message, Sender, Status};
use serde_json::Value;

const INDENT: &str = "\n          ";

pub fn render(conversation: &Conversation) -> String {
    let mut lines: Vec<_> = conversation.messages.iter().map(message).collect();
    let status = if conversation.status == Status::Resolved { "resolved" } else { "active" };
    lines.push(format!("\n  status    {status}"));
    lines.push(format!("  metadata  {}", Value::Object(conversation.metadata.clone())));
    lines.join("\n")
}

fn message(message: &Message) -> String {
    let sender = if message.sender == Sender::User { "user" } else { "agent" };
    let mut lines: Vec<_> =
        message.markdown.iter().flat_map(|text| text.lines()).map(str::to_owned).collect();
    lines.extend(message.card.iter().flat_map(card));
    lines.extend(message.files.iter().map(|file| format!("(file: {})", file.filename)));
    let edited = if message.edits > 0 { "  (edited)" } else { "" };
    let reactions: String = message.reactions.iter().map(|name| format!("  :{name}:")).collect();
    format!("  {sender:<8}{}{edited}{reactions}", lines.join(INDENT))
}

fn card(card: &Value) -> Vec<String> {
    let mut lines = vec![format!("╭─ {}", text(card, "title"))];
    lines.extend(element(card).iter().map(|line| format!("│  {line}")));
    lines.push("╰─".to_owned());
    lines
}

fn element(node: &Value) -> Vec<String> {
    let children = || node["children"].as_array().into_iter().flatten().flat_map(element).collect::<Vec<_>>();
    match text(node, "type") {
        "card" | "section" | "fields" => children(),
        "actions" => vec![children().join(" ")],
        "text" => text(node, "content").lines().map(str::to_owned).collect(),
        "field" => vec![format!("{}: {}", text(node, "label"), text(node, "value"))],
        "button" | "link-button" => vec![format!("[ {} ]", text(node, "label"))],
        other => vec![format!("({other})")],
    }
}

fn text<'a>(node: &'a Value, member: &str) -> &'a str {
    node[member].as_str().unwrap_or_default()
}
