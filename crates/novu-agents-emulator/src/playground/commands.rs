//! What the page does to conversations and switches.

use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Value, json};
use uuid::Uuid;

use super::handler::{ControlResult, Playground, done};
use super::views::answers::typed_choices;
use crate::control::in_process;
use crate::effects::Effects;
use crate::error::UnknownConversation;
use crate::state;
use crate::user::{self, UserAction};
use crate::world::{NewConversation, Thread};

/// The browser keeps a draft by its conversation's id, so no later run of the command may use that again.
pub(super) fn with_own_id(new: NewConversation) -> NewConversation {
    new.id(&Uuid::new_v4().simple().to_string()[..24])
}

pub(super) async fn open(
    State(playground): State<Playground>,
    Json(new): Json<NewConversation>,
) -> ControlResult {
    Ok(Json(json!({"id": playground.shared.lock().world.check_and_open(with_own_id(new))?})))
}

pub(super) async fn act(
    State(playground): State<Playground>,
    Path(id): Path<String>,
    Json(action): Json<UserAction>,
) -> ControlResult {
    let state = &mut playground.shared.lock();
    let answer = state.world.threads.get(&id).and_then(|thread| as_answer(thread, &action));
    user::act(state, &id, answer.unwrap_or(action))?;
    done()
}

/// Where a request's buttons are not shown, the page takes their words. Novu does so only for a tool's approval.
fn as_answer(thread: &Thread, action: &UserAction) -> Option<UserAction> {
    let UserAction::Say { text, attachments } = action else { return None };
    let (request, choices) = typed_choices(thread).filter(|_| attachments.is_empty())?;
    let typed = text.trim().trim_end_matches(['.', '!']).to_lowercase();
    let verdict = [("yes", "approve"), ("no", "deny")].into_iter().find(|(word, _)| *word == typed);
    let verdict = verdict.filter(|_| request.kind == "approve").map(|(_, verdict)| verdict);
    let is_typed = |label: &&str| label.trim_end_matches(['.', '!']).to_lowercase() == typed;
    let text = choices.into_iter().find(is_typed).or(verdict)?.to_owned();
    Some(UserAction::Answer { text, request_id: Some(request.request_id.clone()) })
}

pub(super) async fn resolve(State(playground): State<Playground>, Path(id): Path<String>) -> ControlResult {
    let state::State { world, dispatcher, .. } = &mut *playground.shared.lock();
    let mut effects = Effects::on(world, &id, None).map_err(|_| UnknownConversation::new(&id))?;
    effects.resolve(Some("Resolved in the playground".to_owned()));
    dispatcher.follow_up(world);
    done()
}

pub(super) async fn switch(
    State(Playground { shared, emulator, .. }): State<Playground>,
    Json(changes): Json<Value>,
) -> ControlResult {
    Ok(Json(in_process::call(emulator, &shared.secret_key, "PATCH", "switches", Some(changes)).await?))
}
