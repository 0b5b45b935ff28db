//! JSON Schemas. A type's own describes what serde reads and writes, and so leaves room for what Novu
//! adds later. Those of the functions here describe what the rules let through.

mod narrow;
mod types;

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

pub(crate) use types::tag;

use crate::generated::shapes;
use crate::limits::{FILES_PER_MESSAGE, HUMAN_TTL_SECONDS, METADATA_KEY_CHARS};
use crate::rules::shape::Shape;
use crate::types::{Card, ReplyRequest};

/// The JSON Schema of a valid card, for a model's structured output or a tool's input.
///
/// It admits only the elements and values that the rules know. A section holds no other section,
/// because some providers refuse a schema that refers to itself.
pub fn card_schema() -> Value {
    let mut schema = checked::<Card>(&shapes::CARD);
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("$schema");
    }
    let definitions = &mut schema["$defs"];
    let elements = definitions["CardElement"]["anyOf"].as_array().into_iter().flatten();
    let flat = Value::from_iter(elements.filter(|case| case["$ref"] != "#/$defs/CardSection").cloned());
    definitions["CardSection"]["properties"]["children"]["items"] = json!({ "anyOf": flat });
    schema
}

/// The JSON Schema of a reply request: its members, types and simple limits. Only the rules know
/// which actions go together.
pub fn reply_schema() -> Value {
    let mut schema = checked::<ReplyRequest>(&shapes::REPLY_REQUEST);
    schema["properties"]["conversationId"]["pattern"] = "^[0-9a-fA-F]{24}$".into();
    let definitions = &mut schema["$defs"];
    definitions["Content"]["oneOf"] = exactly_one(&["markdown", "card", "toolApprovalCard"]);
    definitions["OutgoingFile"]["oneOf"] = exactly_one(&["data", "url"]);
    for (name, member, keyword, limit) in [
        ("Content", "files", "maxItems", FILES_PER_MESSAGE as i64),
        ("SetMetadata", "key", "maxLength", METADATA_KEY_CHARS as i64),
        ("DeleteMetadata", "key", "maxLength", METADATA_KEY_CHARS as i64),
        ("HumanRequest", "ttlSeconds", "minimum", *HUMAN_TTL_SECONDS.start()),
        ("HumanRequest", "ttlSeconds", "maximum", *HUMAN_TTL_SECONDS.end()),
    ] {
        definitions[name]["properties"][member][keyword] = limit.into();
    }
    schema
}

fn checked<T: JsonSchema>(shape: &Shape) -> Value {
    narrow::to_shape(SchemaGenerator::default().into_root_schema_for::<T>().to_value(), shape)
}

/// A member that is null counts as absent.
fn exactly_one(members: &[&str]) -> Value {
    let has = |member: &&str| json!({ "required": [member], "properties": { *member: { "not": { "type": "null" } } } });
    members.iter().map(has).collect()
}
