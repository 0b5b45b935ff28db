//! The hashes by which a customer's backend vouches for a subscriber, a context or an agent.

use hmac::{Hmac, Mac};
use serde_json::Value;
use sha2::Sha256;

pub(crate) fn of(secret_key: &str, message: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret_key.as_bytes()).expect("HMAC takes a key of any length");
    format!("{:x}", mac.chain_update(message).finalize().into_bytes())
}

/// Canonical JSON: sorted keys, no spaces, and no escapes but for `\` and `"`. It has no fractions.
pub(crate) fn canonical(value: &Value) -> Option<String> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    Some(match value {
        Value::String(text) => quoted(text),
        Value::Number(number) if number.is_f64() => return None,
        Value::Array(items) => {
            format!("[{}]", items.iter().map(canonical).collect::<Option<Vec<_>>>()?.join(","))
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by(|(left, _), (right, _)| left.encode_utf16().cmp(right.encode_utf16()));
            let member =
                |(name, value): (&String, _)| Some(format!("{}:{}", quoted(name), canonical(value)?));
            format!("{{{}}}", members.into_iter().map(member).collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => value.to_string(),
    })
}
