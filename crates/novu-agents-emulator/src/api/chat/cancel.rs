//! `POST /v1/web-chat/conversations/{id}/cancel`, which release 3.19 lacks.

use serde_json::{Value, json};

use super::lookup::{not_found, own_thread};
use crate::api_error::ApiResult;
use crate::chat::Viewer;
use crate::effects::Effects;
use crate::snapshot::ActivityKind;
use crate::state::State;
use crate::user::{self, UserAction};

pub(super) fn handle(state: &mut State, viewer: &Viewer, identifier: &str, body: &Value) -> ApiResult {
    let conversation = &own_thread(&state.world, viewer, identifier)?.conversation;
    if body["agentId"].as_str().is_some_and(|agent_id| agent_id != conversation.agent_id) {
        return Err(not_found());
    }
    let open_run = conversation.history.iter().rev().find_map(|activity| match &activity.kind {
        ActivityKind::RunStart { run_id } => Some(Some(run_id.clone())),
        ActivityKind::RunFinish { .. } | ActivityKind::RunError { .. } => Some(None),
        _ => None,
    });
    let id = conversation.id.clone();
    let Ok(delivery) = user::act(state, &id, UserAction::Stop {}) else {
        return Ok(json!({"data": {"status": "idle"}}));
    };
    // The turn ends for the subscriber at once, even one whose run has not started.
    let run_id = open_run.flatten().unwrap_or_else(|| format!("stopped_{delivery}"));
    Effects::on(&mut state.world, &id, None)?.finish_run(&run_id, Some("aborted".into()));
    Ok(json!({"data": {"status": "aborted"}}))
}
