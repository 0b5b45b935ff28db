//! The files on messages, served so that a browser saves them or shows a picture, and runs none.

use axum::extract::{Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::Deserialize;
use serde_json::Value;

use super::handler::Playground;
use super::views::messages::picture_type;
use super::views::requests::{Exchange, requests};
use crate::error::ControlError;
use crate::json::LooseJson;
use crate::snapshot::{Message, Sender};
use crate::state;

#[derive(Deserialize)]
pub(super) struct Place {
    conversation: String,
    message: String,
    position: usize,
}

pub(super) async fn download(
    State(playground): State<Playground>,
    Query(place): Query<Place>,
) -> Result<Response, ControlError> {
    find(&playground.shared.peek(), &place)
        .ok_or_else(|| ControlError::new(404, "the emulator no longer has this file; send it again"))
}

fn find(state: &state::State, place: &Place) -> Option<Response> {
    let thread = state.world.threads.get(&place.conversation)?;
    let message = thread.newest_first().find(|message| message.id == place.message)?;
    let file = message.files.get(place.position)?;
    if message.sender == Sender::User {
        let upload = thread.stored(&message.id)?.uploads.get(place.position..=place.position)?;
        let signed = state.dispatcher.uploads.signed(upload);
        let path = signed[0]["url"].as_str()?.strip_prefix(&state.dispatcher.api_url)?;
        return Some(Redirect::temporary(path).into_response());
    }
    // Novu keeps no copy of an agent's file, so it comes from the request that carried it.
    let carriers = requests(state).filter(|request| request.subject.conversation_id == place.conversation);
    let data = carriers.rev().find_map(|request| inline_data(&request, message, place.position))?;
    let media_type = picture_type(file).unwrap_or("application/octet-stream");
    Some(([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, "attachment")], data).into_response())
}

fn inline_data(request: &Exchange, message: &Message, position: usize) -> Option<Vec<u8>> {
    if !request.subject.has_files {
        return None;
    }
    let (body, response) = (request.body(), request.response());
    let events = body["events"].items().iter().map(|envelope| &envelope["event"]);
    let mut posts = events.map(|event| (&event["messageId"], event)).chain([
        (&body["edit"]["messageId"], &body["edit"]["content"]),
        (&response["data"]["messageId"], &body["reply"]),
    ]);
    let is_message = |id: &Value| {
        id.as_str().is_some_and(|id| id == message.id || message.client_id.as_deref() == Some(id))
    };
    let (_, post) = posts.rfind(|(id, post)| is_message(id) && !post["files"].items().is_empty())?;
    let data: String = post["files"][position]["data"].as_str()?.split_whitespace().collect();
    STANDARD_NO_PAD.decode(data.trim_end_matches('=')).ok()
}
