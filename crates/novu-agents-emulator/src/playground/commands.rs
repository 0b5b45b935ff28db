//! What the page does to conversations and switches.

use axum::Json;
use axum::extract::{Path, State};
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

pub(super) async fn act(
    State(playground): State<Playground>,
    Path(id): Path<String>,
    Json(action): Json<UserAction>,
) -> Answer {
    user::act(&mut playground.shared.lock(), &id, action)?;
    done()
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
