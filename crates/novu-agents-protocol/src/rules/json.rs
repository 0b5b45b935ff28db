//! The limits on any JSON that we take in, whatever it means.

use serde_json::Value;

use super::Violation;
use crate::limits;

/// Parses JSON text. A failure is a violation that gives the line and column.
pub fn parse_json(text: &str) -> Result<Value, Violation> {
    if text.len() > limits::JSON_TEXT_BYTES {
        return Err(too_large());
    }
    serde_json::from_str(text).map_err(|error| match error.to_string() {
        message if message.starts_with("recursion limit") => too_deep(),
        message => Violation::new("json-syntax", "$", format!("is not valid JSON: {message}")),
    })
}

/// The violation for JSON that is nested too deeply.
pub fn too_deep() -> Violation {
    let message = format!("is nested {} levels deep or more; flatten it", limits::JSON_DEPTH);
    Violation::new("json-depth", "$", message)
}

/// The violation for a body that is too large.
pub fn too_large() -> Violation {
    let message = "is over 8 MiB as JSON, the most that Novu takes; shorten it, or send large files by URL";
    Violation::new("body-size", "$", message)
}

/// A floor on the size of `value` as JSON that reads no string's bytes, or `None` if it is too deep.
pub(super) fn least_size(value: &Value) -> Option<usize> {
    fn measure(value: &Value, depth: usize) -> Option<usize> {
        match value {
            Value::Array(_) | Value::Object(_) if depth >= limits::JSON_DEPTH => None,
            Value::Array(elements) => {
                elements.iter().map(|element| Some(1 + measure(element, depth + 1)?)).sum()
            }
            Value::Object(members) => members
                .iter()
                // A null member may be left out.
                .map(|(key, member)| {
                    Some(if member.is_null() { 0 } else { key.len() + measure(member, depth + 1)? })
                })
                .sum(),
            Value::String(text) => Some(text.len()),
            _ => Some(0),
        }
    }
    measure(value, 1)
}

/// The size of `value` as compact JSON, or at least a number above `limit` when it is larger.
pub(super) fn size_up_to(value: &Value, limit: usize) -> usize {
    match least_size(value) {
        Some(least) if least <= limit => value.to_string().len(),
        _ => limit + 1,
    }
}
