//! Reads `agent.toml`, and finds the line of each mistake. No message quotes a line, which may hold a key.

use std::path::Path;

use novu_agents::Violation;
use novu_agents_protocol::management::saved_text;
use novu_agents_protocol::text::excerpt;
use toml::de::{DeTable, DeValue};

use super::InvalidInput;
use super::definition::Definition;
use crate::payload;

const MOST_BYTES: usize = 1024 * 1024;
/// Added at the end of a file, one of these lands in its last table.
const TOP_KEYS: [&str; 4] = ["description", "bridge_url", "subscriber_access", "links"];

pub struct AgentFile {
    name: String,
    text: String,
}

impl AgentFile {
    pub fn read(path: &Path) -> Result<Self, InvalidInput> {
        let name = payload::name(path);
        let bytes = payload::read_bytes(path, MOST_BYTES).map_err(|error| {
            InvalidInput::one("file-unreadable", &name, format!("cannot be read: {error}; check the path"))
        })?;
        if bytes.len() > MOST_BYTES {
            return Err(InvalidInput::one(
                "body-size",
                name,
                "is over 1 MiB; check that it is the right file",
            ));
        }
        let text = saved_text(&bytes).map_err(|line| {
            InvalidInput::one(
                "toml-syntax",
                format!("{name}:{line}"),
                "is not Unicode text; save the file as UTF-8",
            )
        })?;
        Ok(Self { name, text })
    }

    pub fn parse(&self) -> Result<Definition, InvalidInput> {
        let mistake = |rule, error: &toml::de::Error, advice| {
            let place = self.place(error.span().unwrap_or_default().start);
            InvalidInput::one(rule, place, format!("{}{advice}", excerpt(error.message(), 300)))
        };
        DeTable::parse(&self.text)
            .map_err(|error| mistake("toml-syntax", &error, self.syntax_advice(&error)))?;
        toml::from_str(&self.text).map_err(|error| {
            let unknown_key =
                error.message().strip_prefix("unknown field `").and_then(|rest| rest.split('`').next());
            match unknown_key.map(str::to_lowercase) {
                Some(key) if ["key", "token", "secret"].iter().any(|word| key.contains(word)) => {
                    let advice = "; keep keys out of this file, and put the provider's in NOVU_PROVIDER_KEY";
                    mistake("unknown-field", &error, advice)
                }
                Some(key) if TOP_KEYS.contains(&key.as_str()) && error.message().contains("`provider`") => {
                    mistake("unknown-field", &error, "; move this key above [managed]")
                }
                Some(_) => mistake("unknown-field", &error, ""),
                None if error.message().starts_with("missing field") => {
                    mistake("required", &error, "; add it")
                }
                None => mistake("wrong-type", &error, ""),
            }
        })
    }

    /// Moves each violation from its key, such as `managed.tools[1]`, to that key's line.
    pub fn locate(&self, violations: Vec<Violation>) -> Vec<Violation> {
        let root =
            DeValue::Table(DeTable::parse(&self.text).map(|table| table.into_inner()).unwrap_or_default());
        let locate = |Violation { rule, path, message, .. }| {
            let (mut value, mut offset) = (&root, 0);
            for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
                let Some(next) =
                    step.parse::<usize>().map_or_else(|_| value.get(step), |index| value.get(index))
                else {
                    break;
                };
                (value, offset) = (next.get_ref(), next.span().start);
            }
            Violation::new(rule, self.place(offset), format!("{path} {message}"))
        };
        violations.into_iter().map(locate).collect()
    }

    fn line_index(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
    }

    fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.name, self.line_index(offset) + 1)
    }

    /// A word processor or a web page swaps in characters that look like TOML's own.
    fn syntax_advice(&self, error: &toml::de::Error) -> &'static str {
        let line = self.text.lines().nth(self.line_index(error.span().unwrap_or_default().start));
        match line.unwrap_or_default() {
            line if line.contains(['“', '”', '‘', '’']) => {
                "; the line has curly quotes, and TOML takes straight ones"
            }
            line if line.contains('\u{a0}') => "; the line has a no-break space, so type its spaces again",
            line if line.starts_with("```") => "; remove the lines of backticks, which are markdown's",
            _ => "",
        }
    }
}
