//! A dialog in the form that each SDK takes.

use serde::Deserialize;
use serde_json::{Value, json};

use super::dialog::{Block, Dialog};
use super::files::{File, Source};
use super::message::Message;
use crate::effect::object;
use crate::text::is_blank;

/// Whose messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum MessageFormat {
    /// AG-UI 1.0's, the only ones with reasoning and providers' opaque parts.
    #[serde(rename = "ag-ui")]
    AgUi,
    /// Those of OpenAI's Chat Completions, which many other servers take too.
    #[serde(rename = "openai")]
    OpenAi,
    /// Those of Anthropic's Messages.
    #[serde(rename = "anthropic")]
    Anthropic,
}

impl Dialog {
    /// Its messages, with every call answered.
    pub fn messages(&self, format: MessageFormat) -> Vec<Value> {
        match format {
            MessageFormat::AgUi => self.messages_to_resume(&[]),
            MessageFormat::OpenAi => self.blocks.iter().flat_map(openai).collect(),
            MessageFormat::Anthropic => self.blocks.iter().flat_map(anthropic).collect(),
        }
    }

    /// Its AG-UI messages. These calls stay unanswered, since the run's `resume` answers them.
    pub fn messages_to_resume(&self, call_ids: &[&str]) -> Vec<Value> {
        let mut messages = Vec::new();
        for block in &self.blocks {
            messages.extend(block.reasoning.iter().map(|reasoning| json!(reasoning)));
            let tool_calls = block.steps.iter().map(|step| step.call.clone()).collect();
            let mut message = json!(Message { tool_calls, ..block.message.clone() });
            if block.is_user() {
                message["content"] = user_content(block, File::part);
            }
            messages.push(message);
            let answered = block.steps.iter().filter(|step| !call_ids.contains(&step.call.id.as_str()));
            messages.extend(answered.map(|step| json!(step.answer())));
        }
        messages
    }
}

/// Text alone, or text and then files. All three formats write a text part alike.
fn user_content(block: &Block, part: fn(&File) -> Option<Value>) -> Value {
    let (mut lines, mut parts) = (vec![block.message.text()], Vec::new());
    for file in &block.files {
        let part = part(file);
        lines.push(file.narrated(part.is_some()));
        parts.extend(part);
    }
    lines.retain(|line| !is_blank(line));
    let text = lines.join("\n");
    if parts.is_empty() { text.into() } else { [text_part(text)].into_iter().chain(parts).collect() }
}

fn text_part(text: String) -> Value {
    object([("type", "text".into()), ("text", text.into())])
}

fn from(role: &str, content: Value) -> Value {
    object([("role", role.into()), ("content", content)])
}

fn spoken(block: &Block) -> Option<String> {
    Some(block.message.text()).filter(|text| !is_blank(text))
}

fn openai(block: &Block) -> Vec<Value> {
    if block.is_user() {
        return vec![from("user", user_content(block, openai_part))];
    }
    let mut message = from("assistant", spoken(block).into());
    if !block.steps.is_empty() {
        let calls = block.steps.iter().map(|step| &step.call);
        message["tool_calls"] = calls
            .map(|call| json!({ "id": call.id, "type": "function", "function": call.function }))
            .collect();
    }
    let results = (block.steps.iter())
        .map(|step| json!({ "role": "tool", "tool_call_id": step.call.id, "content": step.answer().text() }));
    [message].into_iter().chain(results).collect()
}

fn openai_part(file: &File) -> Option<Value> {
    let url = match file.source.as_ref()? {
        // Chat Completions fetches only pictures.
        Source::Url(_) if file.is_pdf() => return None,
        Source::Url(url) => url.clone(),
        Source::Base64(data) => format!("data:{};base64,{data}", file.media_type()?),
    };
    Some(if file.is_pdf() {
        json!({ "type": "file", "file": { "filename": file.name(), "file_data": url } })
    } else {
        json!({ "type": "image_url", "image_url": { "url": url } })
    })
}

fn anthropic(block: &Block) -> Vec<Value> {
    if block.is_user() {
        return vec![from("user", user_content(block, anthropic_part))];
    }
    if block.steps.is_empty() {
        return vec![from("assistant", spoken(block).into())];
    }
    let (mut uses, mut results) = (Vec::from_iter(spoken(block).map(text_part)), Vec::new());
    for step in &block.steps {
        let id = step
            .call
            .id
            .replace(|character: char| !character.is_ascii_alphanumeric() && character != '-', "_");
        let (name, answer) = (&step.call.function.name, step.answer());
        uses.push(json!({ "type": "tool_use", "id": id, "name": name, "input": step.call.input() }));
        let is_error = answer.error.is_some();
        results.push(json!({ "type": "tool_result", "tool_use_id": id, "content": answer.text(), "is_error": is_error }));
    }
    vec![from("assistant", uses.into()), from("user", results.into())]
}

fn anthropic_part(file: &File) -> Option<Value> {
    let source = match file.source.as_ref()? {
        Source::Url(url) => json!({ "type": "url", "url": url }),
        Source::Base64(data) => json!({ "type": "base64", "media_type": file.media_type(), "data": data }),
    };
    Some(object([("type", if file.is_pdf() { "document" } else { "image" }.into()), ("source", source)]))
}
