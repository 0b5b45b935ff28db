//! The JSON of a delivery.

use serde_json::{Value, json};

use super::{history, raw_history};
use crate::json::{LooseJson, without_nulls};
use crate::snapshot::{Sender, Status};
use crate::uploads::Uploads;
use crate::world::{Agent, Switches, Thread};

/// Release 3.19 leaves these out, where the later server sends null.
const LATER_MEMBERS: [&str; 3] = ["previousMessage", "notification", "humanResponse"];

/// What happened, with its parts in the payload's shape. A part that is absent is null.
pub(crate) enum Event {
    Message { message: Value, human_response: Value },
    Action { action: Value, human_response: Value },
    Reaction(Value),
    MessageUpdated { message: Value, previous: Value },
    MessageDeleted(Value),
    Resolve { was: Status },
}

pub(super) struct Source<'a> {
    pub thread: &'a Thread,
    pub uploads: &'a Uploads,
    pub api_url: &'a str,
    pub switches: Switches,
    pub agent: Option<&'a Agent>,
    pub timestamp: String,
}

impl Source<'_> {
    pub fn payload(&self, event: Event) -> Value {
        let (mut payload, time) = (self.common(), &self.timestamp);
        let text = |value: &Value| value.string().unwrap_or_default();
        let (name, id) = match event {
            Event::Message { message, human_response } => {
                let id = text(&message["platformMessageId"]);
                payload["platformContext"]["message"] = json!({"id": id, "text": message["text"]});
                (payload["message"], payload["humanResponse"]) = (message, human_response);
                if self.switches.is_3_19() {
                    // It reads the conversation before it stores the message.
                    payload["conversation"]["messageCount"] =
                        self.thread.message_count().saturating_sub(1).into();
                }
                ("onMessage", id)
            }
            Event::Action { action, human_response } => {
                let id = format!("onAction:{}:{time}", text(&action["id"]));
                (payload["action"], payload["humanResponse"]) = (action, human_response);
                ("onAction", id)
            }
            Event::Reaction(reaction) => {
                let id = format!("onReaction:{}:{time}", text(&reaction["messageId"]));
                payload["reaction"] = reaction;
                ("onReaction", id)
            }
            Event::MessageUpdated { message, previous } => {
                let id = format!("onMessageUpdated:{}:{time}", text(&message["platformMessageId"]));
                (payload["message"], payload["previousMessage"]) = (message, previous);
                ("onMessageUpdated", id)
            }
            Event::MessageDeleted(message) => {
                let id = format!("onMessageDeleted:{}:deleted", text(&message["platformMessageId"]));
                payload["message"] = message;
                ("onMessageDeleted", id)
            }
            // Novu reads the conversation before it resolves it, and has no channel at hand.
            Event::Resolve { was } => {
                payload["conversation"]["status"] = json!(was);
                payload["platformContext"]["channelId"] = "".into();
                payload["platformContext"]["isDM"] = false.into();
                ("onResolve", "onResolve".to_owned())
            }
        };
        payload["event"] = name.into();
        payload["deliveryId"] = format!("{}:{id}", self.thread.conversation.id).into();
        if let Some(members) = payload.as_object_mut().filter(|_| self.switches.is_3_19()) {
            members.retain(|name, _| !LATER_MEMBERS.contains(&name.as_str()));
        }
        payload
    }

    fn history(&self) -> Vec<Value> {
        if !self.switches.is_3_19() {
            return history::latest(self.thread, self.uploads);
        }
        let agent_name = self.agent.map_or(&Value::Null, |agent| &agent.settings["name"]);
        raw_history::latest(self.thread, self.uploads, agent_name)
    }

    fn common(&self) -> Value {
        let (thread, conversation, api) = (self.thread, &self.thread.conversation, self.api_url);
        let mut payload = json!({
            "version": 1,
            "timestamp": self.timestamp,
            "deliveryId": null,
            "event": null,
            "agentId": null,
            "replyUrl": null,
            "eventsUrl": format!("{api}/v1/agents/events/ingest"),
            "conversationId": conversation.id,
            "integrationIdentifier": null,
            "message": null,
            "previousMessage": null,
            "conversation": {
                "identifier": thread.identifier(),
                "status": conversation.status,
                "metadata": conversation.metadata,
                "messageCount": thread.message_count(),
                "createdAt": thread.created_at,
                "lastActivityAt": thread.last_activity_at(),
            },
            "subscriber": thread.subscriber,
            "subscriberAccess": self.agent.map(Agent::subscriber_access),
            "context": thread.context,
            "notification": null,
            "history": self.history(),
            "platform": conversation.platform,
            "platformContext": platform_context(thread),
            "action": null,
            "reaction": null,
            "humanResponse": null,
        });
        address(&mut payload, thread, api);
        if let Some(members) = payload.as_object_mut().filter(|_| !self.switches.ingest) {
            members.shift_remove("eventsUrl");
        }
        payload
    }
}

/// Sets the members that name the agent.
pub(super) fn address(payload: &mut Value, thread: &Thread, api_url: &str) {
    let conversation = &thread.conversation;
    payload["agentId"] = conversation.agent_id.as_str().into();
    payload["replyUrl"] = format!("{api_url}/v1/agents/{}/reply", conversation.agent_id).into();
    payload["integrationIdentifier"] = conversation.integration_identifier.as_str().into();
}

/// What every event of a conversation says of its place on the platform.
pub(crate) fn platform_context(thread: &Thread) -> Value {
    let conversation = &thread.conversation;
    let thread_id = conversation.platform_thread_id.as_str();
    let is_slack = conversation.platform == "slack";
    let channel_id =
        thread_id.rsplit_once(':').filter(|_| is_slack).map_or(thread_id, |(channel, _)| channel);
    let mut context = json!({"threadId": thread_id, "channelId": channel_id, "isDM": !is_slack});
    if conversation.platform == "email" {
        context["email"] = without_nulls(json!({"rootMessageId": thread.first_user_message}));
    }
    context
}

/// A message of the history as a payload gives it, or null when there is none.
pub(crate) fn wire_message(thread: &Thread, uploads: &Uploads, id: &str) -> Value {
    let Some(stored) = thread.stored(id) else { return Value::Null };
    let (is_bot, conversation) = (stored.sender == Sender::Agent, &thread.conversation);
    let (handle, name) = match stored.sender {
        Sender::Agent => (&conversation.agent_id, conversation.agent_id.clone()),
        Sender::User => (&conversation.subscriber_id, thread.user_name()),
    };
    without_nulls(json!({
        "text": stored.text(),
        "platformMessageId": id,
        "author": {"userId": format!("user-{handle}"), "fullName": name, "userName": handle, "isBot": is_bot},
        "timestamp": stored.created_at,
        "attachments": uploads.signed(&stored.uploads),
    }))
}
