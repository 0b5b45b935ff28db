//! What the page does to conversations and switches.

use axum::Json;
use axum::extract::{Path, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Playground;
use crate::control::in_process;
use crate::effects::Effects;
use crate::{ControlError, NewConversation, UnknownConversation, UserAction, state, user};

pub(super) type Answer = Result<Json<Value>, ControlError>;

pub(super) fn done() -> Answer {
    Ok(Json(json!({})))
}

pub(super) async fn open(State(playground): State<Playground>, Json(new): Json<NewConversation>) -> Answer {
    Ok(Json(json!({"id": playground.shared.lock().world.check_and_open(new)?})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Act {
    action: UserAction,
    /// For a click: the message whose card it is on.
    on: Option<String>,
}

pub(super) async fn act(
    State(playground): State<Playground>,
    Path(id): Path<String>,
    Json(Act { action, on }): Json<Act>,
) -> Answer {
    let state = &mut playground.shared.lock();
    match on {
        Some(message_id) => click_on(state, &id, &message_id, action)?,
        None => user::act(state, &id, action)?,
    };
    done()
}

/// A click goes to the newest card that has its target, so the newer cards are set aside for it.
fn click_on(
    state: &mut state::State,
    id: &str,
    message_id: &str,
    click: UserAction,
) -> Result<u64, ControlError> {
    let thread = state.world.threads.get_mut(id).ok_or_else(|| UnknownConversation::new(id))?;
    let newer = thread.newest_first().take_while(|message| message.id != message_id);
    let newer: Vec<_> = newer.map(|message| message.id.clone()).collect();
    let cards: Vec<_> = newer.iter().filter_map(|id| Some((id, thread.shown(id)?.card.take()?))).collect();
    let clicked = user::act(state, id, click);
    for (message_id, card) in cards {
        if let Some(message) = state.world.threads.get_mut(id).and_then(|thread| thread.shown(message_id)) {
            message.card = Some(card);
        }
    }
    clicked
}

pub(super) async fn resolve(State(playground): State<Playground>, Path(id): Path<String>) -> Answer {
    let state::State { world, caller, .. } = &mut *playground.shared.lock();
    let mut effects = Effects::on(world, &id, None).map_err(|_| UnknownConversation::new(&id))?;
    effects.resolve(Some("Resolved in the playground".to_owned()));
    caller.follow_up(world);
    done()
}

pub(super) async fn switch(State(playground): State<Playground>, Json(changes): Json<Value>) -> Answer {
    let Playground { shared, emulator } = playground;
    Ok(Json(in_process::call(emulator, &shared.secret_key, "PATCH", "switches", Some(changes)).await?))
}
