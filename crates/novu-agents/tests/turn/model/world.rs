//! What a turn leaves behind. The model knows nothing of queues, batches or requests.

use std::collections::BTreeMap;

use novu_agents_emulator::{PlanStatus, Status};
use serde_json::Value;

use super::program::{Call, Ending, Program, Verb};
use crate::rig::Rig;

#[derive(Debug, Default, PartialEq)]
pub struct World {
    /// Each message's text, and whether it has the reaction.
    messages: Vec<(String, bool)>,
    metadata: BTreeMap<String, Value>,
    /// The triggers, human requests, approvals, tool calls, results and custom events, in order.
    events: Vec<String>,
    is_resolved: bool,
    /// A post after a resolve counts as another conversation.
    was_reopened: bool,
    is_typing: bool,
    has_open_plan: bool,
}

impl World {
    pub fn after(program: &Program) -> Self {
        let sent_of_tail = match program.ending {
            Ending::Fail => {
                program.tail.iter().rposition(|call| !call.verb.is_queued()).map_or(0, |last| last + 1)
            }
            _ => 0,
        };
        let (mut world, mut messages) = (Self::default(), BTreeMap::new());
        for call in program.body.iter().chain(&program.tail[..sent_of_tail]) {
            world.apply(call, &mut messages);
        }
        world.is_resolved &= program.ending == Ending::Return;
        Self { messages: messages.into_values().collect(), ..world }
    }

    fn apply(&mut self, call: &Call, messages: &mut BTreeMap<usize, (String, bool)>) {
        use Verb::*;
        let name = call.name();
        match call.verb {
            Reply => drop(messages.insert(call.number, (name, false))),
            Stream { .. } => drop(messages.insert(call.number, (name + " and more", false))),
            Edit(reply) => messages.get_mut(&reply).unwrap().0 = name,
            AddReaction(reply) => messages.get_mut(&reply).unwrap().1 = true,
            RemoveReaction(reply) => messages.get_mut(&reply).unwrap().1 = false,
            Delete(reply) | DeleteMessage(reply) => drop(messages.remove(&reply)),
            SetMetadata(key) => drop(self.metadata.insert(key.into(), name.into())),
            DeleteMetadata(key) => drop(self.metadata.remove(key)),
            ClearMetadata => self.metadata.clear(),
            Resolve => self.is_resolved = true,
            Trigger | Ask | AskApproval | AskChoice | Tell => self.events.push(name),
            RequestToolApproval | ToolStarted | ToolResult | Emit => self.events.push(name),
            RefusedReply | Typing | StopTyping | Flush => {}
        }
    }

    pub fn seen_by(rig: &Rig) -> Self {
        let (seen, requests) = (rig.seen(), rig.novu.requests());
        let applied = requests.iter().filter(|request| request.status == Some(200));
        let events = applied.flat_map(|request| request.body["events"].as_array().unwrap());
        // Novu's own cards have no id of the client's.
        let messages = seen.messages.into_iter().filter(|message| message.client_id.is_some());
        Self {
            messages: messages
                .filter_map(|message| Some((message.markdown?, !message.reactions.is_empty())))
                .collect(),
            metadata: seen.metadata.into_iter().collect(),
            events: events
                .filter_map(|envelope| name_of(&envelope["event"]).as_str().map(String::from))
                .collect(),
            is_resolved: seen.status == Status::Resolved,
            was_reopened: seen.counted_as > 1,
            is_typing: seen.typing.is_some(),
            has_open_plan: seen.plan.is_some_and(|plan| plan.status == PlanStatus::Running),
        }
    }
}

fn name_of(event: &Value) -> &Value {
    match (event["type"].as_str().unwrap(), &event["signal"]) {
        ("signal", signal) if signal["type"] == "trigger" => &signal["workflowId"],
        ("signal", signal) => &signal["requestId"],
        ("custom", _) => &event["name"],
        ("tool-approval-request" | "tool-use-start" | "tool-use-result", _) => &event["toolUseId"],
        _ => &Value::Null,
    }
}
