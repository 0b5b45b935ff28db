//! `novu-agents schema`.

use novu_agents_protocol::limits::{AGENT_NAME_UNITS, MCP_SERVERS};
use novu_agents_protocol::management::BUILT_IN_TOOLS;
use novu_agents_protocol::schema::{card_schema, reply_schema};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::manage::Definition;
use crate::{SUCCESS, output};

#[derive(clap::Args)]
pub struct Options {
    /// What the schema describes
    subject: Subject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    /// A card, for a model's structured output or a tool's input
    Card,
    /// A reply request, as `validate` and `reply` take it
    Reply,
    /// agent.toml
    AgentFile,
}

pub fn run(options: &Options) -> anyhow::Result<u8> {
    let schema = match options.subject {
        Subject::Card => card_schema(),
        Subject::Reply => reply_schema(),
        Subject::AgentFile => agent_file_schema(),
    };
    output::say(&format!("{schema:#}"))?;
    Ok(SUCCESS)
}

/// In draft 7 and with no references, since TOML editors lag behind JSON's.
fn agent_file_schema() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<Definition>().to_value();
    schema["title"] = "agent.toml".into();
    forbid_null(&mut schema);
    let limits = json!({
        "/name": { "minLength": 1, "maxLength": AGENT_NAME_UNITS },
        "/identifier": { "pattern": "^[A-Za-z0-9]+([-_.][A-Za-z0-9]+)*$", "maxLength": 60 },
        "/subscriber_access": { "enum": ["open", "restricted"] },
        "/links/items": { "pattern": r"\S" },
        "/managed/properties/provider": { "minLength": 1 },
        // Another tool gets only a warning, because Novu may have added it.
        "/managed/properties/tools/items": { "examples": BUILT_IN_TOOLS },
        "/managed/properties/mcp_servers": { "maxItems": MCP_SERVERS, "uniqueItems": true },
        "/managed/properties/skills/items": { "pattern": r"^[^\s:]+:[^\s@]+(@\S+)?$" },
    });
    for (place, keywords) in limits.as_object().into_iter().flatten() {
        if let Some(Value::Object(key)) = schema["properties"].pointer_mut(place) {
            key.extend(keywords.as_object().cloned().unwrap_or_default());
        }
    }
    schema
}

/// TOML has no null, so an optional key has one type.
fn forbid_null(table: &mut Value) {
    let keys = table.get_mut("properties").and_then(Value::as_object_mut);
    for (_, key) in keys.into_iter().flatten() {
        if key["type"].is_array() {
            key["type"] = key["type"][0].take();
        }
        forbid_null(key);
    }
}
