//! Signed deliveries, as Novu would post them.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use bytes::Bytes;
use novu_agents_protocol::signature;
use reqwest::StatusCode;
use serde_json::{Value, json};

/// A user's `number`th message overall, in one of Slack's conversations.
pub fn message(api_url: &str, conversation_id: &str, number: usize, text: &str) -> Value {
    let (at, id) = ("2026-03-02T08:15:00.000Z", format!("1772439300.{number:06}"));
    json!({
        "version": 1,
        "timestamp": at,
        "deliveryId": format!("{conversation_id}:{id}"),
        "event": "onMessage",
        "agentId": "helpdesk",
        "replyUrl": format!("{api_url}/v1/agents/helpdesk/reply"),
        "eventsUrl": format!("{api_url}/v1/agents/events/ingest"),
        "conversationId": conversation_id,
        "integrationIdentifier": "slack-helpdesk",
        "message": {
            "text": text,
            "platformMessageId": id,
            "timestamp": at,
            "author": { "userId": "U1", "fullName": "A User", "userName": "user", "isBot": false },
        },
        "conversation": {
            "identifier": "conv_1", "status": "active", "metadata": {}, "messageCount": 1, "createdAt": at, "lastActivityAt": at,
        },
        "subscriber": { "subscriberId": "subscriber-1" },
        "history": [{ "role": "subscriber", "type": "message", "content": text, "createdAt": at }],
        "platform": "slack",
        "platformContext": { "threadId": "slack:C1:1772439300.000000", "channelId": "slack:C1", "isDM": false },
        "action": null,
        "reaction": null,
    })
}

/// A body and its signature. Clones share the body.
#[derive(Clone)]
pub struct Signed {
    pub header: String,
    pub body: Bytes,
}

impl Signed {
    pub fn new(secret_key: &str, body: impl ToString) -> Self {
        let body = body.to_string();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        Self { header: signature::sign(secret_key, now, body.as_bytes()), body: body.into() }
    }

    pub async fn post(self, http: &reqwest::Client, bridge_url: &str) -> Result<StatusCode> {
        let request = http
            .post(format!("{bridge_url}/api/novu?action=agent-event&agentId=helpdesk&event=onMessage"))
            .header("content-type", "application/json")
            .header(signature::HEADER, self.header);
        let response = request.body(self.body).send().await?;
        let status = response.status();
        response.bytes().await?;
        Ok(status)
    }
}
