//! The checked bodies of the management routes.

use serde_json::Value;

use crate::effect::Checked;
use crate::generated::shapes;
use crate::rules::{CheckedJson, check};
use crate::types::{
    AgentUpdate, BridgeUpdate, ConversationFilter, ConversationUpdate, NewAgent, RuntimeConfigUpdate,
    SkillSource, Violation,
};

/// The tools that a managed agent has unless the caller lists some.
pub const BUILT_IN_TOOLS: [&str; 8] =
    ["bash", "read", "write", "edit", "glob", "grep", "web_fetch", "web_search"];

macro_rules! bodies {
    ($($function:ident: $shape:ident,)*) => {
        $(#[doc = concat!("Checks a body against `", stringify!($shape), "`.")]
        pub fn $function(mut body: Value) -> Checked<CheckedJson> {
            check(&shapes::$shape, &mut body)
        })*
    };
}

bodies! {
    new_agent: NEW_AGENT,
    new_link: NEW_LINK,
    link_update: LINK_UPDATE,
    welcome: WELCOME_REQUEST,
    new_connector: NEW_CONNECTOR,
    credentials: CREDENTIALS_CHECK,
    draft: DRAFT_REQUEST,
    runtime_config_update: RUNTIME_CONFIG_UPDATE,
    mcp_server_choice: MCP_SERVER_CHOICE,
    mcp_server_list: MCP_SERVER_LIST,
    mcp_authorization: MCP_AUTHORIZATION_REQUEST,
    migration: MIGRATION_REQUEST,
    skill_upload: SKILL_UPLOAD,
    conversation_update: CONVERSATION_UPDATE,
}

/// Checks changes to an agent.
pub fn agent_update(update: Value) -> Checked<CheckedJson> {
    with_clearing(&shapes::AGENT_UPDATE, update)
}

/// Checks changes to an agent's bridge.
pub fn bridge_update(update: Value) -> Checked<CheckedJson> {
    with_clearing(&shapes::BRIDGE_UPDATE, update)
}

/// On the wire, null clears these members. In a typed update null is absence, so `""` stands for it.
fn with_clearing(shape: &crate::rules::shape::Shape, mut update: Value) -> Checked<CheckedJson> {
    let swap = |update: &mut Value, from: Value, to: Value| {
        for pointer in ["/bridgeUrl", "/devBridgeUrl", "/behavior/reactionOnResolved"] {
            if let Some(member) = update.pointer_mut(pointer).filter(|member| **member == from) {
                member.clone_from(&to);
            }
        }
    };
    swap(&mut update, Value::Null, "".into());
    check(shape, &mut update)?;
    swap(&mut update, "".into(), Value::Null);
    CheckedJson::of_checked_parts(&update)
}

/// Checks which conversations to list. Null means all.
pub fn conversation_filter(filter: Value) -> Checked<ConversationFilter> {
    if filter.is_null() {
        return Ok(ConversationFilter::new());
    }
    let filter: ConversationFilter = crate::effect::checked(&shapes::CONVERSATION_FILTER, filter)?;
    if filter.created_after.as_deref().is_some_and(|time| !opens_with_iso_date(time)) {
        let message = "must be in ISO 8601, as in `2026-01-31` or `2026-01-31T09:00:00Z`";
        return Err(vec![Violation::new("created-after", "$.createdAfter", message)]);
    }
    Ok(filter)
}

/// JavaScript would guess at any other order of day and month.
fn opens_with_iso_date(time: &str) -> bool {
    let date = time.split(['T', ' ']).next().unwrap_or_default();
    date.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(*b"0000-00-00")
}

/// The text of a file that a person saved, with `\n` for every line end. A byte-order mark picks the
/// encoding. The error is the number of the first line that is not Unicode text.
pub fn saved_text(bytes: &[u8]) -> Result<String, usize> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    match text.find(|character| character == '\0' || (is_malformed && character == '\u{fffd}')) {
        Some(at) => Err(text[..at].matches('\n').count() + 1),
        None => Ok(text),
    }
}

macro_rules! into_json {
    ($($typed:ty),*) => {
        $(/// Novu's own JSON for it.
        impl From<$typed> for Value {
            fn from(typed: $typed) -> Self {
                serde_json::json!(typed)
            }
        })*
    };
}

into_json!(
    NewAgent,
    AgentUpdate,
    BridgeUpdate,
    RuntimeConfigUpdate,
    SkillSource,
    ConversationFilter,
    ConversationUpdate
);
