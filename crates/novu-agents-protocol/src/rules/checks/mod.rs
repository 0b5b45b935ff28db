//! The rules that a schema cannot state. The OpenAPI document attaches each by its `x-check`.

mod content;
mod human;
mod management;
mod request;
mod signals;

pub(crate) use content::{card, content, file};
pub(crate) use human::human_request;
pub(crate) use management::*;
pub(crate) use request::{conversation_ref, reply_request};
pub(crate) use signals::{metadata_key, metadata_size, set_metadata, trigger};

use serde_json::Value;

use super::shape::{Object, find};

fn text<'a>(object: &'a Object, name: &str) -> Option<&'a str> {
    find(object, name)?.as_str()
}

/// The elements of an array, or none of anything else.
fn elements(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
