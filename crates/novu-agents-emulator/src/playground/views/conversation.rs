//! A conversation: its row in the list, its state around the chat, and its details.

use std::time::Instant;

use serde_json::{Value, json};

use super::answers::typed_choices;
use super::markdown;
use super::secrets::{hide, members};
use crate::dispatcher::platform_context;
use crate::snapshot::{PlanStatus, PlanStep, Status};
use crate::state::{Shared, State};
use crate::world::{Edits, Files, LongText, Thread, Typing};

pub(super) fn row(thread: &Thread) -> Value {
    let conversation = &thread.conversation;
    let last = thread.newest_first().next();
    json!({
        "agentId": conversation.agent_id,
        "platform": conversation.platform,
        "status": conversation.status,
        "preview": last.map(markdown::preview),
        "messageCount": thread.message_count(),
        "lastActivityAt": thread.last_activity_at(),
    })
}

pub(super) fn open(state: &State, thread: &Thread, is_served: bool, shared: &Shared) -> Value {
    let (conversation, channel, now) = (&thread.conversation, &thread.channel, Instant::now());
    let has_buttons = |message_id: &Option<String>| message_id.is_some() && channel.buttons;
    let approvals =
        thread.approvals.iter().filter(|approval| approval.is_pending && !has_buttons(&approval.message_id));
    let approvals: Vec<_> =
        approvals.map(|approval| json!({"id": approval.id, "name": approval.name})).collect();
    let question = thread.interactions.iter().rfind(|open| open.request.kind == "ask" && open.expires > now);
    let running =
        state.dispatcher.log.stoppable(&conversation.id, |turn| !state.world.ledger.is_stopped(turn));
    let step = |step: &PlanStep| json!({"name": step.name, "input": step.input.as_ref().map(|input| hide(input, shared).to_string())});
    // Nothing ends the plan or the typing of a turn that was lost.
    let is_lost = state.dispatcher.log.was_last_lost(&conversation.id);
    let plan = conversation.plan.as_ref().filter(|plan| plan.status == PlanStatus::Running && !is_lost);
    let placeholder = match (question, typed_choices(thread)) {
        (Some(open), _) => format!("Answer: {}", open.title),
        (None, Some((_, labels))) => format!("Answer with: {}", labels.join(", ")),
        _ if conversation.status == Status::Resolved => "Write to reopen it".to_owned(),
        _ => format!("Message {}", conversation.agent_id),
    };
    json!({
        "id": conversation.id,
        "agentId": conversation.agent_id,
        "platform": conversation.platform,
        "status": conversation.status,
        "typing": conversation.typing.as_ref().filter(|_| !is_lost),
        "plan": plan.map(|plan| Value::from_iter(plan.steps.iter().map(step))),
        "approvals": approvals,
        "questionId": question.map(|open| &open.request.request_id),
        "placeholder": placeholder,
        "isRunning": running.is_some() && !state.world.switches.is_3_19(),
        "limits": limits(thread),
        "isServed": is_served,
    })
}

/// What the channel cannot do.
fn limits(thread: &Thread) -> Vec<String> {
    let (channel, platform) = (&thread.channel, thread.conversation.platform.as_str());
    let limits = [
        (channel.edits != Edits::Applied, "No edits"),
        (!channel.deletes, "No deletes"),
        (!channel.reactions, "No reactions"),
        (!channel.buttons, "No buttons"),
        (platform == "whatsapp", "3 buttons at most"),
        (matches!(platform, "whatsapp" | "telegram"), "No selects"),
        (channel.files == Files::Dropped, "Agent's files dropped"),
        (channel.files == Files::Refused, "Agent's files refused"),
        (channel.typing == Typing::Unsupported, "No typing"),
    ];
    let length = match channel.long_text {
        LongText::Kept => None,
        LongText::SplitAt(limit) => Some(format!("Text split at {limit}")),
        LongText::CutAt(limit) => Some(format!("Text cut at {limit}")),
    };
    limits
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, limit)| limit.to_owned())
        .chain(length)
        .collect()
}

/// Each section's title and its members.
pub(super) fn details(state: &State, thread: &Thread, shared: &Shared) -> Value {
    let conversation = &thread.conversation;
    let agent = state.world.agents.get(&conversation.agent_id);
    let record = json!({
        "conversationId": conversation.id,
        "identifier": thread.identifier(),
        "integrationIdentifier": conversation.integration_identifier,
        "platform": conversation.platform,
        "createdAt": thread.created_at,
        "countedAs": conversation.counted_as,
    });
    let sections = [
        ("Metadata".to_owned(), json!(conversation.metadata)),
        (format!("User: {}", thread.user_name()), thread.subscriber.clone()),
        (format!("Agent: {}", conversation.agent_id), json!(agent.map(|agent| &agent.settings["behavior"]))),
        ("Platform context".to_owned(), platform_context(thread)),
        ("Context".to_owned(), thread.context.clone()),
        ("Conversation".to_owned(), record),
    ];
    sections.into_iter().map(|(title, record)| json!([title, members(&record, shared)])).collect()
}
