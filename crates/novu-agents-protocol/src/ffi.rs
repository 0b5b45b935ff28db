//! How the types that UniFFI has no form for cross to Swift and Kotlin.

type JsonValue = serde_json::Value;

// As text, so that the parser's depth limit protects the stack. A failure here cannot be a violation,
// so size is left to the rules.
uniffi::custom_type!(JsonValue, String, {
    remote,
    lower: |value| value.to_string(),
    try_lift: |text| Ok(serde_json::from_str(&text)?),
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
