//! What a test can see of a delivery.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::json::LooseJson;

/// One event on its way to a bridge, with every attempt to send it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeliveryRecord {
    /// The emulator's own number for it, which never repeats.
    pub id: u64,
    /// The payload's `deliveryId`, which is also its turn's id.
    pub delivery_id: String,
    /// `onMessage`, `onAction` and so on.
    pub event: String,
    /// The agent that it is for.
    pub agent_id: String,
    /// The conversation that it is about.
    pub conversation_id: String,
    /// The message that the user wrote, changed, reacted to or clicked on.
    pub message_id: Option<String>,
    /// The JSON that the bridge gets.
    pub payload: Value,
    /// Whether the bridge has it.
    pub status: DeliveryStatus,
    /// Why it failed.
    pub failure: Option<DeliveryFailure>,
    /// The calls that have ended, oldest first.
    pub attempts: Vec<Attempt>,
    /// How its turn ended: `completed`, `paused`, `aborted` or `error`. None until then.
    pub outcome: Option<String>,
    /// The `onResolve` deliveries that its turn caused.
    pub caused: Vec<u64>,
    /// For a redelivery of an event that had not failed: the delivery whose turn it shares.
    pub repeats: Option<u64>,
}

impl DeliveryRecord {
    /// Without the payload, which the log keeps as bytes.
    pub(crate) fn of(payload: &Value) -> Self {
        let text = |name: &str| payload[name].string().unwrap_or_default();
        let message_ids = [
            &payload["message"]["platformMessageId"],
            &payload["reaction"]["messageId"],
            &payload["action"]["sourceMessageId"],
        ];
        Self {
            delivery_id: text("deliveryId"),
            event: text("event"),
            agent_id: text("agentId"),
            conversation_id: text("conversationId"),
            message_id: message_ids.into_iter().find_map(LooseJson::string),
            ..Self::default()
        }
    }
}

/// Whether a bridge has an event.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DeliveryStatus {
    /// An attempt is under way or due.
    #[default]
    Sending,
    /// The bridge answered with a 2xx.
    Acknowledged,
    /// There will be no more attempts.
    Failed,
}

/// One call to a bridge.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Attempt {
    /// When it began, in ISO 8601.
    pub started_at: String,
    /// How long it took.
    pub duration_ms: u64,
    /// The response's status, if there was one.
    pub status: Option<u16>,
    /// The first 2,000 characters of the response's body.
    pub body: Option<String>,
    /// Why there was no response.
    pub error: Option<String>,
}

/// Why an event did not reach a bridge. For one that was tried, this is the last attempt's cause.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum DeliveryFailure {
    /// The agent has no bridge.
    NoBridge,
    /// The agent is switched off.
    AgentInactive,
    /// The emulator does not call this address, or Novu would not: it follows no such redirect, or
    /// turns this user away.
    Blocked {
        /// Why not.
        reason: String,
    },
    /// The bridge answered with something other than a 2xx.
    Refused {
        /// The response's status.
        status: u16,
        /// The start of the response's body.
        body: String,
    },
    /// No connection could be made, or it broke.
    Unreachable {
        /// What went wrong.
        reason: String,
    },
    /// The bridge did not answer in time.
    Timeout,
}

impl fmt::Display for DeliveryFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoBridge => formatter.write_str("the agent has no bridge; give it a URL or a function"),
            Self::AgentInactive => formatter.write_str("the agent is inactive; switch it on"),
            Self::Blocked { reason } => formatter.write_str(reason),
            Self::Refused { status: 401, body } => write!(
                formatter,
                "the bridge refused the event with 401: {body}. Give it the emulator's secret key"
            ),
            Self::Refused { status, body } => {
                write!(formatter, "the bridge refused the event with {status}: {body}")
            }
            Self::Unreachable { reason } => {
                write!(formatter, "the bridge is unreachable: {reason}. Check that it is running")
            }
            Self::Timeout => {
                formatter.write_str("the bridge did not answer in time; it must acknowledge before it works")
            }
        }
    }
}
