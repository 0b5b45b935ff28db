//! How the types that UniFFI has no form for cross to Swift and Kotlin.

use crate::rules::parse_json;

type JsonValue = serde_json::Value;

// As text, so that the parser's depth limit protects the stack.
uniffi::custom_type!(JsonValue, String, {
    remote,
    lower: |value| value.to_string(),
    try_lift: |text| Ok(parse_json(&text)?),
});

macro_rules! string_backed {
    ($name:ident) => {
        uniffi::custom_type!($name, String, {
            lower: |value| value.as_str().to_owned(),
            try_lift: |text| Ok($name::from(text)),
        });
    };
}
pub(crate) use string_backed;
