//! What the page does to conversations and switches.

use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Value, json};

use super::handler::{ControlResult, Playground, done};
use crate::control::in_process;
use crate::effects::Effects;
use crate::error::UnknownConversation;
use crate::state;
use crate::user::{self, UserAction};
use crate::world::NewConversation;

pub(super) async fn open(
    State(playground): State<Playground>,
    Json(new): Json<NewConversation>,
) -> ControlResult {
    Ok(Json(json!({"id": playground.shared.lock().world.check_and_open(new)?})))
}

pub(super) async fn act(
    State(playground): State<Playground>,
    Path(id): Path<String>,
    Json(action): Json<UserAction>,
) -> ControlResult {
    user::act(&mut playground.shared.lock(), &id, action)?;
    done()
}

pub(super) async fn resolve(State(playground): State<Playground>, Path(id): Path<String>) -> ControlResult {
    let state::State { world, dispatcher, .. } = &mut *playground.shared.lock();
    let mut effects = Effects::on(world, &id, None).map_err(|_| UnknownConversation::new(&id))?;
    effects.resolve(Some("Resolved in the playground".to_owned()));
    dispatcher.follow_up(world);
    done()
}

pub(super) async fn switch(
    State(playground): State<Playground>,
    Json(changes): Json<Value>,
) -> ControlResult {
    let Playground { shared, emulator } = playground;
    Ok(Json(in_process::call(emulator, &shared.secret_key, "PATCH", "switches", Some(changes)).await?))
}
