//! Keeps keys off the screen, which people share.

use serde_json::Value;

use crate::state::Shared;

const HIDDEN: &str = "[hidden]";
/// How the name of a secret ends, in any case and with any separators.
const SECRET_NAMES: [&str; 8] =
    ["apikey", "secretkey", "privatekey", "secret", "token", "password", "credentials", "authorization"];

pub(in crate::playground) fn hide_in(text: &str, shared: &Shared) -> String {
    text.replace(&shared.secret_key, HIDDEN).replace(&shared.dashboard_token, HIDDEN)
}

fn is_secret(name: &str) -> bool {
    let letters = name.replace(|character: char| !character.is_alphanumeric(), "").to_lowercase();
    SECRET_NAMES.iter().any(|end| letters.ends_with(end))
}

/// Hides the emulator's own keys, in a value of the page's own shape.
pub(in crate::playground) fn hide_keys(value: &mut Value, shared: &Shared) {
    match value {
        Value::String(text) => *text = hide_in(text, shared),
        Value::Array(items) => items.iter_mut().for_each(|item| hide_keys(item, shared)),
        Value::Object(members) => members.values_mut().for_each(|member| hide_keys(member, shared)),
        _ => {}
    }
}

/// Also hides each member that is named as a secret, in a value of the agent's.
pub(super) fn hide(value: &Value, shared: &Shared) -> Value {
    match value {
        Value::String(text) => hide_in(text, shared).into(),
        Value::Array(items) => items.iter().map(|item| hide(item, shared)).collect(),
        Value::Object(members) => {
            // A change to the metadata has its name in one member, and its value in another.
            let sets_secret = value["key"].as_str().is_some_and(is_secret);
            let member = |(name, value): (&String, &Value)| {
                let is_hidden = is_secret(name) || (sets_secret && name == "value");
                (hide_in(name, shared), if is_hidden { HIDDEN.into() } else { hide(value, shared) })
            };
            members.iter().map(member).collect()
        }
        other => other.clone(),
    }
}

/// Each member as indented JSON. It travels as text, since the page's parser would round a large integer.
pub(super) fn members(object: &Value, shared: &Shared) -> Value {
    let hidden = hide(object, shared);
    let members = hidden.as_object().into_iter().flatten();
    members.map(|(name, value)| Value::from([name.clone(), format!("{value:#}")])).collect()
}
