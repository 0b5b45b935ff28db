//! The link that a subscriber opens to authorise an MCP server. Opening it is the whole consent.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;

use crate::json::timestamp;
use crate::managed::play;
use crate::snapshot::ActivityKind;
use crate::state::Shared;
use crate::world::World;

#[derive(Deserialize)]
pub(crate) struct Consent {
    error: Option<String>,
}

/// Whose connection a link is.
struct Owner {
    agent_id: String,
    mcp_id: String,
    subscriber_id: String,
}

pub(crate) async fn authorize(
    State(shared): State<Arc<Shared>>,
    Path(token): Path<String>,
    Query(Consent { error }): Query<Consent>,
) -> (StatusCode, &'static str) {
    let state = &mut *shared.lock();
    let world = &mut state.world;
    let Some(owner) = record_consent(world, &token, error.as_deref()) else {
        return (StatusCode::NOT_FOUND, "This link is no longer valid.");
    };
    let mut resumed = Vec::new();
    for thread in world.threads.values_mut() {
        let conversation = &thread.conversation;
        if conversation.agent_id == owner.agent_id
            && conversation.subscriber_id == owner.subscriber_id
            && let Some(action_id) =
                thread.paused.as_ref().and_then(|paused| paused.awaits_connection(&owner.mcp_id))
        {
            resumed.push(conversation.id.clone());
            thread.record(ActivityKind::McpConnectionResult {
                action_id: action_id.to_owned(),
                mcp_id: owner.mcp_id.clone(),
                status: if error.is_some() { "failed" } else { "connected" }.to_owned(),
                message: error.clone(),
            });
        }
    }
    resumed.sort();
    for conversation_id in resumed {
        play(world, &state.dispatcher.api_url, &conversation_id, false);
    }
    state.dispatcher.follow_up(world);
    (
        StatusCode::OK,
        if error.is_some() { "Not connected." } else { "Connected. You can return to the chat." },
    )
}

fn record_consent(world: &mut World, token: &str, error: Option<&str>) -> Option<Owner> {
    for (agent_id, agent) in &mut world.agents {
        for server in agent.managed.iter_mut().flat_map(|managed| &mut managed.mcp_servers) {
            let found = server.connections.iter_mut().find(|(_, connection)| connection.token == token);
            let Some((subscriber_id, connection)) = found else { continue };
            connection.connected_at = error.is_none().then(timestamp);
            connection.error = error.map(|error| (error.to_owned(), timestamp()));
            let (agent_id, mcp_id) = (agent_id.clone(), server.mcp_id.clone());
            return Some(Owner { agent_id, mcp_id, subscriber_id: subscriber_id.clone() });
        }
    }
    None
}
