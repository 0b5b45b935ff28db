//! Which route a request is for.

use http::request::Parts;
use serde_json::Value;

use super::{chat, manage};

pub(super) enum Route {
    Reply { agent_id: String },
    Ingest,
    Manage(manage::Endpoint),
    Chat(chat::Endpoint),
    Unknown,
}

impl Route {
    pub fn find(head: &Parts) -> Self {
        let manage = || manage::Endpoint::of(head).map(Self::Manage);
        chat::Endpoint::find(head).map(Self::Chat).or_else(manage).unwrap_or(Self::Unknown)
    }

    pub fn success_status(&self, body: &Value) -> u16 {
        match self {
            Self::Manage(endpoint) => endpoint.success_status,
            Self::Chat(endpoint) => endpoint.success_status(body),
            _ => 200,
        }
    }
}
