//! What Novu keeps of a message's metadata. It drops the rest and reports nothing.

use serde_json::Value;

use crate::effect::Checked;
use crate::rules::{Path, Violation};

const KEYS: usize = 20;
/// Both lengths are JavaScript's, in UTF-16 units.
const KEY_LENGTH: usize = 64;
const STRING_LENGTH: usize = 512;
const LARGEST_EXACT_INTEGER: u128 = 1 << 53;

/// Checks a message's metadata, before the message is shown.
pub fn check_metadata(metadata: &Value) -> Checked<()> {
    let path = Path::Root.member("metadata");
    let violation = |path: &Path, message: &str| Violation::new("chat-metadata", path.to_string(), message);
    let Some(members) = metadata.as_object() else {
        return Err(vec![violation(&path, r#"must be an object such as {"page": "/cart"}"#)]);
    };
    if members.len() > KEYS {
        let message = format!("has {} keys, and Novu would drop all but {KEYS}; send fewer", members.len());
        return Err(vec![violation(&path, &message)]);
    }
    let violations: Vec<_> = members
        .iter()
        .filter_map(|(key, value)| Some(violation(&path.member(key), &problem(key, value)?)))
        .collect();
    if violations.is_empty() { Ok(()) } else { Err(violations) }
}

fn problem(key: &str, value: &Value) -> Option<String> {
    let length = |text: &str| text.encode_utf16().count();
    let is_inexact = |integer: i128| integer.unsigned_abs() > LARGEST_EXACT_INTEGER;
    Some(match value {
        _ if key == "__proto__" => "is a key that Novu would drop; rename it".into(),
        _ if length(key) > KEY_LENGTH => {
            format!("is a key of over {KEY_LENGTH} characters, which Novu would drop; shorten it")
        }
        Value::String(text) if length(text) > STRING_LENGTH => {
            format!("is over {STRING_LENGTH} characters, so Novu would drop it; shorten it")
        }
        Value::Number(number) if number.as_i128().is_some_and(is_inexact) => {
            "is too large for Novu to keep exactly; send it as a string".into()
        }
        Value::Array(_) | Value::Object(_) => {
            "is nested, so Novu would drop it; use a string, a number, a boolean or null".into()
        }
        _ => return None,
    })
}
