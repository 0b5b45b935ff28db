//! Keeps keys off the screen, which people share.

use serde_json::Value;

use crate::state::Shared;

const HIDDEN: &str = "[hidden]";
const SECRET_MEMBERS: [&str; 4] = ["apiKey", "secretKey", "credentials", "token"];

pub(super) fn hide_in(text: &str, shared: &Shared) -> String {
    text.replace(&shared.secret_key, HIDDEN).replace(&shared.dashboard_token, HIDDEN)
}

pub(super) fn hide(value: Value, shared: &Shared) -> Value {
    let member = |(name, value): (String, Value)| {
        let value = if SECRET_MEMBERS.contains(&name.as_str()) { HIDDEN.into() } else { hide(value, shared) };
        (hide_in(&name, shared), value)
    };
    match value {
        Value::String(text) => hide_in(&text, shared).into(),
        Value::Array(items) => items.into_iter().map(|item| hide(item, shared)).collect(),
        Value::Object(members) => members.into_iter().map(member).collect(),
        other => other,
    }
}
