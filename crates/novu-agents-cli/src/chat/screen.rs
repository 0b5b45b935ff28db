//! Prints what is new in each snapshot.

use std::collections::HashMap;

use novu_agents::{ChatMessage, ChatMessageStatus, ChatPart, ChatRole, ChatSnapshot};
use serde_json::json;

use crate::{card, output, transcript};

pub struct Screen {
    as_json: bool,
    /// What was last printed for each message, and for each other subject.
    printed: HashMap<String, String>,
    /// The subject of the last line.
    last: String,
}

impl Screen {
    pub fn new(as_json: bool) -> Self {
        Self { as_json, printed: HashMap::new(), last: String::new() }
    }

    pub fn show(&mut self, snapshot: &ChatSnapshot) -> anyhow::Result<()> {
        if self.as_json {
            return self.print("snapshot", json!(snapshot).to_string());
        }
        self.print(
            "conversation",
            snapshot.conversation_id.iter().map(|id| format!("Conversation {id}")).collect(),
        )?;
        // A terminal cannot take a line back, so the message being written waits until it is whole.
        let whole = snapshot.messages.len().saturating_sub(snapshot.is_running.into());
        for message in snapshot
            .messages
            .iter()
            .take(whole)
            .filter(|message| message.status != ChatMessageStatus::SENDING)
        {
            self.print_message(format!("message {}", message.id), render(message))?;
        }
        let failures = snapshot.error.iter().chain(&snapshot.connection_error);
        self.print(
            "failure",
            failures.map(|failure| format!("({})", failure.message.replace('\n', " "))).collect(),
        )
    }

    /// Release 3.19.0 does not say when an answer is whole, so what a stream adds goes on a further line.
    fn print_message(&mut self, subject: String, text: String) -> anyhow::Result<()> {
        let before = self.printed.get(&subject).filter(|_| self.last == subject);
        let Some(added) = before.and_then(|before| insertion(before, &text)) else {
            return self.print(&subject, text);
        };
        output::say(&transcript::continued(added))?;
        self.printed.insert(subject, text);
        Ok(())
    }

    fn print(&mut self, subject: &str, text: String) -> anyhow::Result<()> {
        let is_new = self.printed.insert(subject.into(), text.clone()).as_ref() != Some(&text);
        if !is_new || text.is_empty() {
            return Ok(());
        }
        self.last = subject.into();
        output::say(&text)
    }
}

/// What was added at the end of the text, or before a last line that stays, such as Novu's branding.
fn insertion<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let above_last_line = || {
        let (body, last_line) = before.split_at(before.rfind('\n')?);
        after.strip_prefix(body)?.strip_suffix(last_line)
    };
    after.strip_prefix(before).or_else(above_last_line).map(str::trim).filter(|added| !added.is_empty())
}

fn render(message: &ChatMessage) -> String {
    let failure = (message.status == ChatMessageStatus::FAILED).then(|| "(not sent)".into());
    let parts: Vec<_> = message.parts.iter().filter_map(part).chain(failure).collect();
    match parts.is_empty() {
        true => String::new(),
        false => transcript::spoken(
            if message.role == ChatRole::USER { "you" } else { "agent" },
            &parts.join("\n"),
        ),
    }
}

fn part(part: &ChatPart) -> Option<String> {
    Some(match part {
        ChatPart::Text(part) => part.text.clone(),
        ChatPart::Card(part) => card::lines(&json!(part.card)).join("\n"),
        ChatPart::Tool(tool) => format!("(tool {}: {})", tool.tool_name, tool.state),
        ChatPart::Approval(call) => {
            format!("(approval of {} {}: {})", call.tool_name, json!(call.input), call.state)
        }
        ChatPart::McpConnection(mcp) => {
            format!("(authorise {} at {}: {})", mcp.display_name, mcp.authorize_url, mcp.state)
        }
        ChatPart::File(file) => format!("(file: {})", file.name.as_deref().unwrap_or("unnamed")),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::insertion;

    #[test]
    fn only_text_that_grew_is_continued() {
        assert_eq!(insertion("One", "One two"), Some("two"));
        assert_eq!(insertion("One\nPowered by Novu", "One two\nPowered by Novu"), Some("two"));
        assert_eq!((insertion("One", "One"), insertion("One two", "Three")), (None, None));
    }
}
