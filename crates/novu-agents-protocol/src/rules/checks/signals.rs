//! Metadata and trigger signals.

use std::collections::HashMap;

use serde_json::Value;

use super::text;
use crate::limits::{METADATA_BYTES, METADATA_KEY_CHARS};
use crate::rules::json::size_up_to;
use crate::rules::report::{Path, Report};
use crate::rules::shape::Object;
use crate::text::{is_blank, is_metadata_key};

pub(crate) fn set_metadata(signal: &mut Object, path: &Path, report: &mut Report) {
    metadata_key(signal, path, report);
    if signal.get("value").is_some_and(Value::is_null) {
        report.add("metadata-value", &path.member("value"), "cannot be null; delete the key instead");
    }
}

pub(crate) fn metadata_key(signal: &mut Object, path: &Path, report: &mut Report) {
    if text(signal, "key").is_some_and(|key| !is_metadata_key(key)) {
        let message = format!(
            "must be 1 to {METADATA_KEY_CHARS} ASCII letters and digits, in words joined by one `-`, `_` or `:` \
             (as in `order:due-date`), and not `constructor` or `prototype`"
        );
        report.add("metadata-key", &path.member("key"), message);
    }
}

/// Refuses signals that overflow the metadata by themselves. What is already stored, only Novu knows.
pub(crate) fn metadata_size(signals: &[Value], path: &Path, report: &mut Report) {
    let mut stored = HashMap::new();
    for signal in signals.iter().filter(|signal| signal["type"] == "metadata") {
        match (signal["action"].as_str(), signal["key"].as_str()) {
            (Some("clear"), _) => stored = HashMap::new(),
            (Some("delete"), Some(key)) => drop(stored.remove(key)),
            (_, Some(key)) => drop(stored.insert(key, &signal["value"])),
            _ => {}
        }
    }
    let entry_size =
        |(key, value): (&str, &Value)| key.len() + "\"\":,".len() + size_up_to(value, METADATA_BYTES);
    // Two braces, less the last comma.
    if 1 + stored.into_iter().map(entry_size).sum::<usize>() > METADATA_BYTES {
        let message =
            "would take the conversation's metadata over 64 KiB; store the data elsewhere, and its id here";
        report.add("metadata-size", path, message);
    }
}

pub(crate) fn trigger(signal: &mut Object, path: &Path, report: &mut Report) {
    let is_blank_subscriber = |recipient: &Value| recipient["subscriberId"].as_str().is_some_and(is_blank);
    let is_untyped_topic =
        |recipient: &Value| !recipient["topicKey"].is_null() && recipient["type"].is_null();
    let message = match signal.get("to") {
        Some(Value::Array(list)) if list.is_empty() => {
            "is empty; leave it out to notify the conversation's subscriber"
        }
        Some(Value::Array(list)) if list.iter().any(is_blank_subscriber) => {
            "has a blank `subscriberId`; fill it in"
        }
        Some(Value::Array(list)) if list.iter().any(is_untyped_topic) => {
            r#"has a topic without its type; add `"type": "Topic"`"#
        }
        Some(one) if is_blank_subscriber(one) => "has a blank `subscriberId`; fill it in",
        Some(one) if !one["topicKey"].is_null() => "is a topic on its own; put it in an array",
        _ => return,
    };
    report.add("trigger-to", &path.member("to"), message);
    // One message says it all; the member checks would repeat it less clearly.
    signal.shift_remove("to");
}
