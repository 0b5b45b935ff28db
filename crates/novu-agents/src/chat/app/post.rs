//! What the user sends: messages and actions, each under an id that Novu deduplicates by.

use std::time::SystemTime;

use novu_agents_protocol::chat::requests;
use serde_json::{Value, json};
use uuid::Uuid;

use super::state::Shared;
use super::thread::Thread;
use crate::sync::lock;
use crate::{ChatMessageStatus, ChatPart, Result, Violation};

/// Marks its message as failed unless that was confirmed, so a cancelled call leaves none `sending`.
struct Sending<'a>(&'a Thread, &'a str);

impl Drop for Sending<'_> {
    fn drop(&mut self) {
        self.0.update(|transcript| transcript.mark_outgoing(self.1, ChatMessageStatus::FAILED));
    }
}

impl Shared {
    pub async fn send(&self, text: &str) -> Result<String> {
        requests::check_text(text)?;
        let (thread, id) = (self.thread(), random_id("msg_"));
        let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        thread.update(|transcript| transcript.add_outgoing(&id, text, now));
        self.deliver(&thread, &id, text).await
    }

    pub async fn retry(&self, id: &str) -> Result<String> {
        let thread = self.thread();
        let message = lock(&thread.transcript).message(id).cloned().ok_or_else(|| {
            Violation::new("chat-message", "messageId", "names no message here; take it from a snapshot")
        })?;
        match &message.parts[..] {
            [ChatPart::Text(part)] if message.status != ChatMessageStatus::SENT => {
                thread.update(|transcript| transcript.mark_outgoing(id, ChatMessageStatus::SENDING));
                self.deliver(&thread, id, &part.text).await
            }
            _ => Ok(message.id),
        }
    }

    async fn deliver(&self, thread: &Thread, id: &str, text: &str) -> Result<String> {
        let _sending = Sending(thread, id);
        let _turn = thread.post_turn.lock().await;
        let conversation_id = thread.id();
        let members = json!({ "text": text, "messageId": id });
        let body = requests::post(&self.session.credentials, conversation_id.as_deref(), members)?;
        let receipt = match conversation_id {
            Some(_) => self.session.post(&body).await,
            None => self.session.post_first(&body).await,
        };
        // Even after a failure, history may show that the message arrived.
        let receipt = receipt.inspect_err(|_| self.behind.notify_one())?;
        let stored_id = receipt.message_id.unwrap_or_else(|| id.into());
        thread.update(|transcript| transcript.confirm_outgoing(id, &stored_id));
        match (conversation_id, receipt.identifier) {
            (None, Some(begun)) => thread.begin(&begun),
            (Some(ours), Some(theirs)) if ours != theirs => {
                tracing::warn!("an earlier attempt at a message had started a conversation of its own");
            }
            _ => {}
        }
        self.behind.notify_one();
        Ok(stored_id)
    }

    /// Each call has its own key, so Novu drops a resend and not a second click.
    pub async fn act(&self, mut members: Value) -> Result<()> {
        let thread = self.thread();
        let _turn = thread.post_turn.lock().await;
        members["idempotencyKey"] = random_id("idem_").into();
        self.session
            .post(&requests::post(&self.session.credentials, thread.id().as_deref(), members)?)
            .await?;
        self.behind.notify_one();
        Ok(())
    }
}

/// Ids are unique across the whole environment, so they come from the system's randomness.
fn random_id(prefix: &str) -> String {
    let digits = std::iter::successors(Some(Uuid::new_v4().as_u128()), |bits| Some(bits / 36)).take(12);
    prefix.chars().chain(digits.filter_map(|bits| char::from_digit((bits % 36) as u32, 36))).collect()
}
