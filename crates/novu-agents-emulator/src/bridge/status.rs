//! What the playground last found out about the bridge.

use serde::Serialize;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Health {
    #[default]
    Unknown,
    Ready,
    Down,
    Unresponsive,
    /// Something answers, with an error that is not a bridge's.
    Refusing,
    OtherKey,
    NoAgents,
}

#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BridgeStatus {
    pub health: Health,
    /// The cause and the fix, or where the agents are.
    pub advice: String,
    /// Those that it served when it last told.
    pub agents: Vec<String>,
    /// When its process last went away, in ISO 8601.
    pub restarted_at: Option<String>,
}
