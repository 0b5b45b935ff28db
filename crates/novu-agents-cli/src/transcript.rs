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
    lines.extend(message.card.iter().flat_map(crate::card::lines));
    lines.extend(message.files.iter().map(|file| format!("(file: {})", file.filename)));
    let edited = if message.edits > 0 { "  (edited)" } else { "" };
    let reactions: String = message.reactions.iter().map(|name| format!("  :{name}:")).collect();
    with_speaker(sender, &lines.join("\n")) + edited + &reactions
}

/// Only the speaker stands at the margin, so a message cannot pass for another speaker's.
pub fn with_speaker(speaker: &str, text: &str) -> String {
    format!("  {speaker:<8}{}", Vec::from_iter(text.lines()).join(INDENT))
}

/// More of what `with_speaker` began, whose own later lines are indented already.
pub fn continuation(text: &str) -> String {
    format!("{}{text}", &INDENT[1..])
}
