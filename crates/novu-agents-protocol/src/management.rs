//! The checked bodies of the management routes.

use serde_json::Value;

use crate::effect::Checked;
use crate::generated::shapes;
use crate::rules::{CheckedJson, check};
use crate::types::{
    AgentUpdate, BridgeUpdate, ConversationFilter, NewAgent, RuntimeConfigUpdate, SkillSource,
};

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

/// Checks which conversations to list.
pub fn conversation_filter(filter: Value) -> Checked<ConversationFilter> {
    crate::effect::checked(&shapes::CONVERSATION_FILTER, filter)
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

into_json!(NewAgent, AgentUpdate, BridgeUpdate, RuntimeConfigUpdate, SkillSource, ConversationFilter);
