//! A conversation's activities, in the view that Novu gives an operator.

use serde_json::{Value, json};

use super::conversations::{find, user_id};
use super::{Call, owned};
use crate::api::paging::{Paging, Rows};
use crate::api_error::ApiResult;
use crate::rows::Row;
use crate::snapshot::{ActivityKind, Sender};
use crate::world::{Thread, World};

struct Timeline<'a>(&'a Thread);

impl Timeline<'_> {
    /// A row's id is this and its position.
    fn id_prefix(&self) -> String {
        format!("6710f3b0{}", &self.0.conversation.id[16..])
    }
}

impl Rows for Timeline<'_> {
    fn len(&self) -> usize {
        self.0.timeline.len()
    }

    fn position(&self, id: &str) -> Option<usize> {
        usize::from_str_radix(id.strip_prefix(&self.id_prefix())?, 16)
            .ok()
            .filter(|position| *position < self.len())
    }

    fn json(&self, position: usize) -> Value {
        let (thread, conversation) = (self.0, &self.0.conversation);
        let (id, activity) =
            (format!("{}{position:08x}", self.id_prefix()), &conversation.history[thread.timeline[position]]);
        let mut row = Row::of(thread, &activity.kind).unwrap_or_default();
        let message_id = match &activity.kind {
            ActivityKind::Message { message_id, .. }
            | ActivityKind::Edit { message_id, .. }
            | ActivityKind::Delete { message_id }
            | ActivityKind::Reaction { message_id, .. } => Some(message_id),
            _ => None,
        };
        if matches!(activity.kind, ActivityKind::Trigger(_)) {
            row.signal_data["payload"]["transactionId"] = format!("txn_{}", &id[8..]).into();
        }
        owned(json!({
            "_id": id,
            "identifier": format!("act_{}", &id[8..]),
            "_conversationId": conversation.id,
            "_integrationId": thread.integration_id,
            "type": row.kind,
            "content": row.content,
            "platform": conversation.platform,
            "platformThreadId": conversation.platform_thread_id,
            "platformMessageId": message_id,
            "senderType": row.sender_type(thread),
            "senderId": if row.sender == Some(Sender::User) { user_id(thread) } else { conversation.agent_id.clone() },
            "senderName": row.sender_name(thread),
            "sequence": thread.timeline[position] + 1,
            "richContent": row.rich_content,
            "toolData": row.tool_data,
            "signalData": row.signal_data,
            "createdAt": activity.created_at,
        }))
    }
}

pub(super) fn list(world: &mut World, call: &Call) -> ApiResult {
    let (paging, timeline) = (Paging::of(call.query)?, Timeline(find(world, call)?));
    Ok(paging.page(&timeline, timeline.len()))
}
