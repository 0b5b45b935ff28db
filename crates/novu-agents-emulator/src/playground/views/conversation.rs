//! A conversation: its row in the list, its state around the chat, and its details.

use std::time::Instant;

use serde_json::{Value, json};

use super::brief::brief;
use super::markdown;
use crate::dispatcher::platform_context;
use crate::state::State;
use crate::world::{Edits, Files, LongText, Thread, Typing};

const LISTED_DROPS: usize = 20;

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

pub(super) fn open(state: &State, thread: &Thread) -> Value {
    let (conversation, channel, now) = (&thread.conversation, &thread.channel, Instant::now());
    let has_buttons = |message_id: &Option<String>| message_id.is_some() && channel.buttons;
    let approvals =
        thread.approvals.iter().filter(|approval| approval.is_pending && !has_buttons(&approval.message_id));
    let approvals: Vec<_> =
        approvals.map(|approval| json!({"id": approval.id, "name": approval.name})).collect();
    let question = thread.interactions.iter().rfind(|open| open.request.kind == "ask" && open.expires > now);
    let running =
        state.dispatcher.log.stoppable(&conversation.id, |turn| !state.world.ledger.is_stopped(turn));
    let dropped: Vec<_> =
        conversation.dropped.iter().rev().take(LISTED_DROPS).map(|text| brief(text)).collect();
    json!({
        "id": conversation.id,
        "agentId": conversation.agent_id,
        "platform": conversation.platform,
        "status": conversation.status,
        "typing": conversation.typing,
        "plan": conversation.plan,
        "approvals": approvals,
        "question": question.map(|open| json!({"requestId": open.request.request_id, "title": open.title})),
        "isRunning": running.is_some() && !state.world.switches.is_3_19(),
        "limits": limits(thread),
        "dropped": dropped,
        "droppedCount": conversation.dropped.len(),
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

pub(super) fn details(state: &State, thread: &Thread) -> Value {
    let conversation = &thread.conversation;
    let agent = state.world.agents.get(&conversation.agent_id);
    json!({
        "metadata": conversation.metadata,
        "participants": [
            {"role": "User", "name": thread.user_name(), "record": thread.subscriber},
            {"role": "Agent", "name": conversation.agent_id, "record": agent.map(|agent| &agent.settings["behavior"])},
        ],
        "platformContext": platform_context(thread),
        "context": thread.context,
        "record": {
            "conversationId": conversation.id,
            "identifier": thread.identifier(),
            "integrationIdentifier": conversation.integration_identifier,
            "platform": conversation.platform,
            "createdAt": thread.created_at,
            "countedAs": conversation.counted_as,
        },
    })
}
