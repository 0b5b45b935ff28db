//! The checked bodies of the sign-in and of what a subscriber posts.

use serde_json::{Value, json};

pub use super::metadata::check_metadata;
use super::types::{ChatCredentials, ChatDecision, ChatPart, ChatSnapshot};
use crate::effect::Checked;
use crate::generated::shapes;
use crate::rules::shape::Shape;
use crate::rules::{CheckedJson, Path, Violation, check, too_deep};
use crate::text::{excerpt, is_blank};

/// These routes have the server's default limit on a body, not that of the agent routes.
const BODY_BYTES: usize = 100 * 1024;
/// Room in a body for everything beside a message's text.
const TEXT_BYTES: usize = BODY_BYTES - 2 * 1024;
const KEYLESS_PREFIX: &str = "pk_keyless_";

/// What goes with a chat's message beside its text.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct ChatSendOptions {
    /// What the agent gets as the message's `metadata`: an object of up to 20 strings, numbers, booleans
    /// and nulls. Novu 3.19.0 cannot pass it on.
    pub metadata: Option<Value>,
}

impl ChatSendOptions {
    /// No options yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `metadata`.
    pub fn with_metadata(mut self, metadata: Value) -> Self {
        self.metadata = Some(metadata);
        self
    }
}

/// The sign-in. It cannot be one to which Novu answers by creating a keyless trial environment.
pub fn sign_in(application_identifier: &str, credentials: &ChatCredentials) -> Checked<CheckedJson> {
    let application_identifier = application_identifier.trim();
    if is_blank(application_identifier) || application_identifier.starts_with(KEYLESS_PREFIX) {
        let message = "is empty or a keyless trial's; copy it from the API keys page in Novu";
        return refuse("chat-application", "$.applicationIdentifier", message);
    }
    check_identity(credentials)?;
    let body = json!({
        "applicationIdentifier": application_identifier,
        "subscriber": { "subscriberId": credentials.subscriber_id },
        "subscriberHash": credentials.subscriber_hash,
        "context": credentials.context,
        "contextHash": credentials.context_hash,
    });
    checked(&shapes::SIGN_IN_REQUEST, body)
}

pub(super) fn check_identity(credentials: &ChatCredentials) -> Checked<()> {
    for (path, id) in [("$.agentId", &credentials.agent_id), ("$.subscriberId", &credentials.subscriber_id)] {
        if is_blank(id) {
            return refuse("chat-identity", path, "is empty; give it a value");
        }
    }
    let contexts = match &credentials.context {
        None | Some(Value::Null) => return Ok(()),
        Some(context) if is_deeper(context, crate::limits::JSON_DEPTH - 2) => return Err(vec![too_deep()]),
        Some(Value::Object(contexts)) => contexts,
        Some(_) => {
            return refuse("chat-context", "$.context", r#"must be an object such as {"tenant": "acme"}"#);
        }
    };
    let has_id =
        |context: &Value| context.as_str().or(context["id"].as_str()).is_some_and(|id| !is_blank(id));
    match contexts.iter().find(|(_, context)| !has_id(context)) {
        Some((name, _)) => {
            let path = Path::Root.member("context").member(name).to_string();
            refuse("chat-context", &path, "must be an id as a string, or an object with such an `id`")
        }
        None => Ok(()),
    }
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(_) | Value::Object(_) if levels == 0 => true,
        Value::Array(elements) => elements.iter().any(|element| is_deeper(element, levels - 1)),
        Value::Object(members) => members.values().any(|member| is_deeper(member, levels - 1)),
        _ => false,
    }
}

/// Checks a message's text, before it is shown.
pub fn check_text(text: &str) -> Checked<()> {
    if text.len() > TEXT_BYTES || json!(text).to_string().len() > TEXT_BYTES {
        return refuse("body-size", "$.text", "is over 98 KiB as JSON, the most that Novu takes; shorten it");
    }
    if is_blank(text) {
        return refuse("chat-text", "$.text", "is blank; send a message with something in it");
    }
    Ok(())
}

/// A message or an action. `members` are those beside the agent and the conversation.
pub fn post(
    credentials: &ChatCredentials,
    conversation_id: Option<&str>,
    mut members: Value,
) -> Checked<CheckedJson> {
    if conversation_id.is_none() && members.get("actionId").is_some() {
        let message = "is not known yet; send a message or open a conversation first";
        return refuse("chat-conversation", "$.conversationIdentifier", message);
    }
    members["agentId"] = json!(credentials.agent_id);
    members["agentHash"] = json!(credentials.agent_hash);
    members["conversationIdentifier"] = json!(conversation_id);
    checked(&shapes::WEB_CHAT_POST, members)
}

/// An approval in no conversation, which every server refuses. Only release 3.19.0 first asks for its source.
pub fn release_probe(credentials: &ChatCredentials) -> Checked<CheckedJson> {
    let ChatCredentials { agent_id, agent_hash, .. } = credentials;
    let body = json!({ "agentId": agent_id, "agentHash": agent_hash, "actionId": "tool-approval:deny:none" });
    checked(&shapes::WEB_CHAT_POST, body)
}

/// The body of a Stop.
pub fn cancel(credentials: &ChatCredentials) -> Checked<CheckedJson> {
    let body = json!({ "agentId": credentials.agent_id, "agentHash": credentials.agent_hash });
    checked(&shapes::WEB_CHAT_CANCEL, body)
}

/// The action id that gives a decision on an approval that is pending.
pub fn approval_action(
    snapshot: &ChatSnapshot,
    approval_id: &str,
    decision: &ChatDecision,
) -> Checked<String> {
    let approval = snapshot.pending_actions.iter().rev().find_map(|part| match part {
        ChatPart::Approval(approval) if approval.approval_id == approval_id => Some(approval),
        _ => None,
    });
    let Some(approval) = approval else {
        return refuse("chat-approval", "approvalId", "names no pending approval; it may have been answered");
    };
    let plain = || Some(format!("tool-approval:{decision}:{approval_id}"));
    let actions = [
        (ChatDecision::APPROVE, approval.approve_action_id.clone().or_else(plain)),
        (ChatDecision::DENY, approval.deny_action_id.clone().or_else(plain)),
        (ChatDecision::TRUST_TOOL, approval.trust_tool_action_id.clone()),
        (ChatDecision::TRUST_SERVER, approval.trust_server_action_id.clone()),
    ];
    let action = actions.into_iter().find(|(offered, _)| offered == decision).and_then(|(_, action)| action);
    action.ok_or_else(|| {
        let decision = excerpt(decision.as_str(), 32);
        let message = format!("`{decision}` is not on offer for this approval; use `approve` or `deny`");
        vec![Violation::new("chat-approval", "decision", message)]
    })
}

fn checked(shape: &Shape, mut body: Value) -> Checked<CheckedJson> {
    let body = check(shape, &mut body)?;
    if body.as_str().len() > BODY_BYTES {
        return refuse(
            "body-size",
            "$",
            "is over 100 KiB as JSON, the most that this route takes; shorten it",
        );
    }
    Ok(body)
}

fn refuse<T>(rule: &str, path: &str, message: &str) -> Checked<T> {
    Err(vec![Violation::new(rule, path, message)])
}
