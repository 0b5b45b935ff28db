//! What a user's action does to the conversation, and the event that it makes.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::UserAction;
use crate::dispatcher::{Event, wire_message};
use crate::error::{ControlError, UnknownConversation};
use crate::snapshot::{ActivityKind, Sender};
use crate::state::State;
use crate::text::is_blank;
use crate::uploads::{FILE_BYTES, Uploads, UserFile};
use crate::world::{Ledger, Switches, Thread};

pub(super) type ActionResult = Result<Event, ControlError>;

/// One action's hold on its conversation. Every check comes before the first change.
pub(super) struct Actor<'a> {
    pub thread: &'a mut Thread,
    pub ledger: &'a mut Ledger,
    pub uploads: &'a mut Uploads,
    pub switches: Switches,
}

/// Returns the id of the delivery.
pub(crate) fn act(state: &mut State, conversation_id: &str, action: UserAction) -> Result<u64, ControlError> {
    let State { world, dispatcher, .. } = state;
    let thread =
        world.threads.get_mut(conversation_id).ok_or_else(|| UnknownConversation::new(conversation_id))?;
    let mut actor = Actor {
        thread,
        ledger: &mut world.ledger,
        uploads: &mut dispatcher.uploads,
        switches: world.switches,
    };
    let event = match action {
        UserAction::Edit { .. } | UserAction::Delete { .. } if actor.switches.is_3_19() => {
            Err(ControlError::impossible(
                "release 3.19 does not hear of a user's edits or deletions; test them on the later release",
            ))
        }
        UserAction::Stop {} if actor.switches.is_3_19() => {
            Err(ControlError::impossible("release 3.19 has no Stop; test it on the later release"))
        }
        UserAction::Say { text, attachments } => actor.say(None, &text, attachments, actor.open_ask()),
        UserAction::Click { target, value, message_id } => {
            actor.click(&target, value.as_deref(), message_id.as_deref())
        }
        UserAction::React { emoji, message_id, remove } => actor.react(emoji, message_id, !remove),
        UserAction::Edit { text, message_id } => actor.edit(text, message_id),
        UserAction::Delete { message_id } => actor.delete(message_id),
        UserAction::Approve { approval_id } => actor.decide(approval_id, "approve"),
        UserAction::Deny { approval_id } => actor.decide(approval_id, "deny"),
        UserAction::Answer { text, request_id } => actor.answer(&text, request_id),
        UserAction::Redeliver {} => return dispatcher.redeliver(world, conversation_id),
        UserAction::Stop {} => {
            let turn = dispatcher.log.stoppable(conversation_id, |turn_id| !actor.ledger.is_stopped(turn_id));
            let turn = turn.filter(|turn| actor.ledger.stop_turn(&turn.delivery_id)).ok_or_else(|| {
                ControlError::impossible(
                    "there is no turn to stop: Stop needs one that is running over ingest",
                )
            })?;
            actor.thread.set_typing(None);
            let id = turn.id;
            if let Some(trace) = dispatcher.log.trace_mut(id) {
                trace.stopped_at = Some(SystemTime::now());
            }
            return Ok(id);
        }
    }?;
    Ok(deliver(state, conversation_id, event))
}

pub(super) fn deliver(state: &mut State, conversation_id: &str, event: Event) -> u64 {
    if matches!(event, Event::Message { .. }) {
        state.world.note_inbound(conversation_id);
    }
    state.dispatcher.dispatch(&mut state.world, conversation_id, event)
}

impl Actor<'_> {
    /// `answers` is the position of the `ask` that the message answers.
    pub fn say(
        &mut self,
        id: Option<&str>,
        text: &str,
        files: Vec<UserFile>,
        answers: Option<usize>,
    ) -> ActionResult {
        if is_blank(text) && files.is_empty() {
            return Err(ControlError::invalid("a message needs text or an attachment"));
        }
        if let Some(file) = files.iter().find(|file| file.data.len() > FILE_BYTES) {
            return Err(ControlError::invalid(format!("{:?} is over Novu's limit of 25 MiB", file.name)));
        }
        let uploads: Vec<_> = files.into_iter().map(|file| self.uploads.store(file)).collect();
        let shown = uploads.iter().map(|upload| self.uploads.shown(upload)).collect();
        let id = self.thread.user_writes(self.ledger, id, text, shown, uploads);
        if let Some(decided) = self.decide_by_text(text) {
            return decided;
        }
        let human_response = answers.map(|ask| self.settle(ask, "answered", Some(text), None));
        self.deny_open_approvals();
        Ok(Event::Message { message: self.wire_message(&id), human_response: json!(human_response) })
    }

    fn react(&mut self, emoji: String, id: Option<String>, added: bool) -> ActionResult {
        if is_blank(&emoji) {
            return Err(ControlError::invalid("a reaction needs an emoji's name, such as thumbs_up"));
        }
        let id = match id {
            Some(id) if self.thread.shown(&id).is_some() => id,
            id => self.message_of(Sender::Agent, id)?,
        };
        let reaction = json!({"messageId": id, "emoji": {"name": emoji}, "added": added, "message": self.wire_message(&id)});
        self.thread.record(ActivityKind::Reaction { message_id: id, emoji, added });
        Ok(Event::Reaction(reaction))
    }

    fn edit(&mut self, text: String, id: Option<String>) -> ActionResult {
        let id = self.message_of(Sender::User, id)?;
        let previous = self.wire_message(&id);
        if let Some(message) = self.thread.shown(&id) {
            message.markdown = Some(text.clone());
            message.edits += 1;
        }
        self.thread.record(ActivityKind::Edit { message_id: id.clone(), markdown: Some(text), card: None });
        Ok(Event::MessageUpdated { message: self.wire_message(&id), previous })
    }

    fn delete(&mut self, id: Option<String>) -> ActionResult {
        let id = self.message_of(Sender::User, id)?;
        let message = self.wire_message(&id);
        self.thread.remove(&id, Sender::User);
        self.thread.record(ActivityKind::Delete { message_id: id });
        Ok(Event::MessageDeleted(message))
    }

    /// The sender's message with this platform or client id, or else their newest.
    pub fn message_of(&self, sender: Sender, id: Option<String>) -> Result<String, ControlError> {
        let mut messages = self.thread.newest_first().filter(|message| message.sender == sender);
        let found = messages
            .find(|message| id.as_ref().is_none_or(|own| *own == message.id || id == message.client_id));
        found.map(|message| message.id.clone()).ok_or_else(|| {
            let who = if sender == Sender::User { "user" } else { "agent" };
            let which = id.map(|id| format!(" {id:?}")).unwrap_or_default();
            ControlError::impossible(format!("the {who} has no message{which} in this conversation"))
        })
    }

    pub fn wire_message(&self, id: &str) -> Value {
        wire_message(self.thread, self.uploads, id)
    }
}
