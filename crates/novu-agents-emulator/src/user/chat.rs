//! What a web chat client posts. Unlike a test's user, it names ids itself, and nothing is refused.

use serde_json::Value;

use super::actor::{Actor, deliver};
use crate::dispatcher::Event;
use crate::json::LooseJson;
use crate::state::State;

pub(crate) enum ChatInput<'a> {
    Message { text: &'a str, id: Option<&'a str>, metadata: Option<Value> },
    Action { action_id: &'a str, value: Option<&'a str>, source: Option<&'a str> },
}

/// Returns the id of a message.
pub(crate) fn act_in_chat(state: &mut State, conversation_id: &str, input: ChatInput) -> Option<String> {
    let State { world, dispatcher, .. } = state;
    let thread = world.threads.get_mut(conversation_id)?;
    let mut actor = Actor {
        thread,
        ledger: &mut world.ledger,
        uploads: &mut dispatcher.uploads,
        switches: world.switches,
    };
    let acted = match input {
        ChatInput::Message { text, id, metadata } => {
            let mut said = actor.say(id, text, Vec::new(), actor.open_ask());
            if let (Ok(Event::Message { message, .. }), Some(metadata)) = (&mut said, metadata) {
                message["metadata"] = metadata;
            }
            said
        }
        ChatInput::Action { action_id, value, source } => {
            actor.press(action_id, value.map(str::to_owned), source.map(str::to_owned))
        }
    };
    let event = acted.map_err(|error| actor.thread.note_dropped(format!("web chat: {error}"))).ok()?;
    let message_id = match &event {
        Event::Message { message, .. } => message["platformMessageId"].string(),
        _ => None,
    };
    deliver(state, conversation_id, event);
    message_id
}
