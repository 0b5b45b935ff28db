//! Decoding that outlives a change in what Novu sends.

use std::cell::Cell;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::rules::{Violation, parse_json};

/// Serde passes no state down to a member, so its thread holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// Each member is first read as a JSON tree, so that a wrong one can be passed over.
    Lenient,
    Direct,
    /// A member was wrong in a direct reading, even if a union around it went on.
    Failed,
}

thread_local! {
    static READING: Cell<Reading> = const { Cell::new(Reading::Lenient) };
}

/// Reads a text that needs no leniency, and builds no tree for its members. `None` if it does need some.
pub(crate) fn directly<T: DeserializeOwned>(text: &str) -> Option<T> {
    READING.set(Reading::Direct);
    let read = serde_json::from_str(text).ok();
    if READING.replace(Reading::Lenient) == Reading::Direct { read } else { None }
}

/// Reads a member that the caller can do without: null or a changed type counts as absent.
pub(crate) fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    if READING.get() == Reading::Lenient {
        return Ok(T::deserialize(Value::deserialize(deserializer)?).unwrap_or_default());
    }
    Option::deserialize(deserializer)
        .map(Option::unwrap_or_default)
        .inspect_err(|_| READING.set(Reading::Failed))
}

/// Reads a list, without any element that cannot be read.
pub(crate) fn list<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    if READING.get() != Reading::Lenient {
        return or_default(deserializer);
    }
    let elements: Vec<Value> = or_default(deserializer)?;
    Ok(elements.into_iter().filter_map(|element| T::deserialize(element).ok()).collect())
}

/// Reads free-form JSON that callers may count on being an object.
pub(crate) fn object<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    or_default(deserializer).map(Value::Object)
}

pub(crate) fn empty_object() -> Value {
    Value::Object(serde_json::Map::new())
}

/// Parses JSON that Novu wrote. JavaScript escapes half of a surrogate pair when a text was cut in
/// the middle of an emoji; that half is read as U+FFFD, where a strict parser refuses the whole.
pub fn parse_response(text: &str) -> Result<Value, Violation> {
    parse_json(text).or_else(|_| parse_json(&without_lone_surrogates(text)))
}

fn without_lone_surrogates(text: &str) -> String {
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(backslash) = rest.find('\\') {
        let escape = &rest[backslash..];
        let (length, is_lone) = match unit(escape) {
            Some(0xd800..0xdc00) if matches!(unit(&escape[6..]), Some(0xdc00..0xe000)) => (12, false),
            Some(0xd800..0xe000) => (6, true),
            _ => (if escape.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        mended += &rest[..backslash];
        mended += if is_lone { "\\ufffd" } else { &escape[..length] };
        rest = &escape[length..];
    }
    mended + rest
}
