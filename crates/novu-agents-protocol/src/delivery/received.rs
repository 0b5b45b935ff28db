//! Reading the body of a delivery.

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use url::Url;

use super::BridgePayload;
use crate::channels::Generation;
use crate::{lenient, playground};

/// A delivery, and what its body showed beside its members.
pub struct Received {
    /// The delivery, without the data of the inline files in its history.
    pub payload: Box<BridgePayload>,
    /// The server that sent it.
    pub generation: Generation,
    /// How much of the body that data was.
    pub inline_bytes: usize,
    /// About how much memory the payload takes. Small values make that many times the size of their text.
    pub held_bytes: usize,
    /// Where the playground, if that sent it, takes notes on its turn.
    pub playground: Option<Url>,
}

impl Received {
    /// Reads a body whose signature has been verified. The error says what is wrong with it.
    pub fn parse(body: &str) -> Result<Self, String> {
        let (mut payload, Marks { is_later, playground_url }) =
            read_directly(body).map_or_else(|| read_leniently(body), Ok)?;
        let contents = payload.history.iter_mut().filter_map(|entry| entry.rich_content.as_mut());
        let inline_bytes = drop_inline_files(contents);
        if payload.conversation.metadata.is_null() {
            payload.conversation.metadata = lenient::empty_object();
        }
        let generation = if is_later { Generation::Later } else { Generation::V3_19 };
        let held_bytes = body.len().saturating_sub(inline_bytes) + overhead(&payload);
        let playground = playground_url.as_deref().and_then(playground::loopback_url);
        Ok(Self { payload, generation, inline_bytes, held_bytes, playground })
    }
}

/// What tells the servers apart.
#[derive(Default, Deserialize)]
struct Marks {
    /// The server that began to apply edits to the history also began to send this member, if only as null.
    #[serde(default, rename = "previousMessage", deserialize_with = "is_present")]
    is_later: bool,
    #[serde(default, rename = "playgroundUrl", deserialize_with = "lenient::or_default")]
    playground_url: Option<String>,
}

fn is_present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(deserializer).map(|_| true)
}

fn read_directly(body: &str) -> Option<(Box<BridgePayload>, Marks)> {
    // Serde would also take an array for a struct.
    let object = Some(body).filter(|body| body.starts_with('{'))?;
    Some((lenient::directly(object)?, serde_json::from_str(object).ok()?))
}

fn read_leniently(body: &str) -> Result<(Box<BridgePayload>, Marks), String> {
    let json = parse_object(body)?;
    let marks = Marks::deserialize(&json).unwrap_or_default();
    Ok((serde_json::from_value(json).map_err(|error| format!("is not an event: {error}"))?, marks))
}

/// What a payload takes beside its text.
fn overhead(payload: &BridgePayload) -> usize {
    let of_entries = payload.history.iter().flat_map(|entry| {
        let tool = entry.tool_data.iter().flat_map(|tool| [&tool.input, &tool.output]);
        tool.chain([&entry.rich_content]).flatten()
    });
    let trees = of_entries.chain(&payload.context).chain([&payload.conversation.metadata]);
    size_of_val(payload) + size_of_val(&payload.history[..]) + trees.map(tree_overhead).sum::<usize>()
}

fn tree_overhead(value: &Value) -> usize {
    const ALLOCATION: usize = 32;
    const MEMBER: usize = size_of::<(u64, String, Value)>() + size_of::<usize>();
    match value {
        Value::String(_) => ALLOCATION,
        Value::Array(elements) => {
            let own = ALLOCATION + elements.capacity() * size_of::<Value>();
            own + elements.iter().map(tree_overhead).sum::<usize>()
        }
        Value::Object(members) => {
            let own = (2 + members.len()) * ALLOCATION + members.len().next_power_of_two().max(4) * MEMBER;
            own + members.values().map(tree_overhead).sum::<usize>()
        }
        _ => 0,
    }
}

/// The same body without the data of the inline files in its history.
pub fn without_inline_files(body: &str) -> Result<String, String> {
    let mut json = parse_object(body)?;
    let rows = json.get_mut("history").and_then(Value::as_array_mut).into_iter().flatten();
    drop_inline_files(rows.filter_map(|row| row.get_mut("richContent")));
    Ok(json.to_string())
}

/// The bridge has its own limit on the size, which may be above the one for responses.
fn parse_object(body: &str) -> Result<Value, String> {
    let json = serde_json::from_str(body).or_else(|_| lenient::parse_response(body));
    let json: Value = json.map_err(|violation| violation.message)?;
    if json.is_object() { Ok(json) } else { Err("is not a JSON object".into()) }
}

/// Novu 3.19.0 repeats each file that the agent sent inline, in every delivery. Returns their size.
fn drop_inline_files<'a>(contents: impl Iterator<Item = &'a mut Value>) -> usize {
    let files = contents.filter_map(|content| content.get_mut("files")?.as_array_mut()).flatten();
    let data = files.filter_map(|file| file.as_object_mut()?.shift_remove("data"));
    data.map(|data| data.as_str().map_or(0, str::len)).sum()
}
