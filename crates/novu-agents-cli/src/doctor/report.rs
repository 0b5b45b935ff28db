//! What `doctor` found, for people and as JSON.

use novu_agents_protocol::text::excerpt;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// Worth knowing, and nothing is wrong.
    Note,
    /// Some users or features are affected.
    Warning,
    /// No user would get an answer.
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    check: &'static str,
    /// None for the server's own findings.
    agent: Option<String>,
    level: Level,
    message: String,
    fix: Option<String>,
}

impl Finding {
    pub fn ok(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, agent: None, level: Level::Ok, message: message.into(), fix: None }
    }

    pub fn note(check: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Note, fix: Some(fix.into()), ..Self::ok(check, message) }
    }

    pub fn warning(check: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Warning, ..Self::note(check, message, fix) }
    }

    pub fn problem(check: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Problem, ..Self::note(check, message, fix) }
    }

    pub fn about(self, agent: &str) -> Self {
        Self { agent: Some(agent.into()), ..self }
    }
}

pub struct Report(pub Vec<Finding>);

impl Report {
    pub fn is_healthy(&self) -> bool {
        self.count(Level::Problem) == 0
    }

    pub fn to_json(&self) -> Value {
        json!({"ok": self.is_healthy(), "findings": self.0})
    }

    pub fn to_text(&self) -> String {
        let mut lines = Vec::new();
        for section in self.0.chunk_by(|one, next| one.agent == next.agent) {
            let agent = section[0].agent.as_deref();
            lines.push(agent.map_or("Novu".into(), |agent| format!("Agent {}", quoted(agent))));
            for Finding { level, message, fix, .. } in section {
                let level = json!(level);
                lines.push(format!("  {:<9}{}", level.as_str().unwrap_or_default(), one_line(message)));
                lines.extend(fix.iter().map(|fix| format!("{:11}-> {}", "", one_line(fix))));
            }
            lines.push(String::new());
        }
        lines.push(match self.count(Level::Problem) {
            0 => "Found nothing that would keep an agent from answering.".into(),
            1 => "Found 1 problem that keeps an agent from answering.".into(),
            count => format!("Found {count} problems that keep an agent from answering."),
        });
        lines.join("\n")
    }

    fn count(&self, level: Level) -> usize {
        self.0.iter().filter(|finding| finding.level == level).count()
    }
}

fn one_line(text: &str) -> String {
    text.replace('\n', " ")
}

/// A name that a server gave, kept short and on one line.
pub fn quoted(name: &str) -> String {
    format!("`{}`", excerpt(name, 80))
}

/// An agent's identifier for a command that people will paste, where a shell must find nothing to run.
pub fn argument(identifier: &str) -> &str {
    let is_plain = identifier.starts_with(char::is_alphanumeric)
        && identifier.chars().all(|character| character.is_ascii_alphanumeric() || "-_.".contains(character));
    if is_plain { identifier } else { "AGENT" }
}
