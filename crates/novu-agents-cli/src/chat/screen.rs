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
        output::say(&transcript::continuation(added))?;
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

/// What was added at the end of the text.
fn insertion<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let added = unbranded(after).strip_prefix(unbranded(before))?;
    Some(added.trim()).filter(|added| !added.is_empty())
}

/// Novu's branding is in a live edit and not in a stored one, and either may come first.
fn unbranded(text: &str) -> &str {
    match text.rsplit_once('\n') {
        Some((body, last_line)) if last_line.trim_start().starts_with("Powered by [Novu]") => body,
        _ => text,
    }
}

fn render(message: &ChatMessage) -> String {
    let failure = (message.status == ChatMessageStatus::FAILED).then(|| "(not sent)".into());
    let parts: Vec<_> = message.parts.iter().filter_map(part).chain(failure).collect();
    match parts.is_empty() {
        true => String::new(),
        false => transcript::with_speaker(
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
        assert_eq!(insertion("One\n  Powered by [Novu](url)", "One two"), Some("two"));
        assert_eq!(insertion("One", "One two\n  Powered by [Novu](url)"), Some("two"));
        assert_eq!((insertion("One", "One"), insertion("One two", "Three")), (None, None));
    }
}
