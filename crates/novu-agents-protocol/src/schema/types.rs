//! What a derive cannot tell about the types that write their own JSON.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::generated::wire_forms;
use crate::types::{ChatMessage, ChatMessages, ReplyRequest, Typing};

/// Adds a member with one possible value, which the struct has no field for. It goes first, so that a
/// model chooses what to write before it writes the rest.
pub(crate) fn tag(name: &'static str, value: &'static str, is_required: bool) -> impl FnMut(&mut Schema) {
    move |schema| add_tag(schema, name, value, is_required)
}

fn add_tag(schema: &mut Schema, name: &str, value: &str, is_required: bool) {
    let keywords = schema.ensure_object();
    if let Value::Object(properties) = keywords.entry("properties").or_insert(json!({})) {
        properties.shift_insert(0, name.into(), json!({ "type": "string", "enum": [value] }));
    }
    if is_required && let Value::Array(required) = keywords.entry("required").or_insert(json!([])) {
        required.insert(0, name.into());
    }
}

macro_rules! written_as {
    ($name:ident, $form:ty) => {
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn schema_id() -> Cow<'static, str> {
                <$form>::schema_id()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                <$form>::json_schema(generator)
            }
        }
    };
}

written_as!(ChatMessages, Vec<ChatMessage>);
written_as!(ReplyRequest, wire_forms::ReplyRequest);
written_as!(Typing, wire_forms::Typing);
