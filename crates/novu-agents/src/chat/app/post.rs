//! What the user sends: messages, actions and Stop.

use std::time::Duration;

use novu_agents_protocol::chat::{ApprovalSource, Transcript, requests};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::session::Server;
use super::state::Shared;
use super::thread::{FIRST_PAUSE, Thread};
use crate::clock::now_timestamp;
use crate::sync::lock;
use crate::{ChatDecision, ChatMessageStatus, ChatPart, ChatSendOptions, Outcome, Result, Violation};

/// How long a message waits for the one before it to be stored, and then to be handed to the agent.
const STORING: Duration = Duration::from_secs(5);
const HANDING_OVER: Duration = Duration::from_millis(500);
/// How long after an approval's request its card may be stored.
const CARD_DELAY: Duration = Duration::from_secs(1);

/// Marks its message as failed unless that was confirmed, so a cancelled call leaves none `sending`.
struct Sending<'a>(&'a Thread, &'a str);

impl Drop for Sending<'_> {
    fn drop(&mut self) {
        self.0.update(|transcript| transcript.mark_outgoing(self.1, ChatMessageStatus::FAILED));
    }
}

impl Shared {
    pub async fn send(&self, text: &str, options: ChatSendOptions) -> Result<String> {
        requests::check_text(text)?;
        let (thread, id) = (self.thread(), random_id("msg_"));
        if let Some(metadata) =
            options.metadata.filter(|metadata| !metadata.is_null() && *metadata != json!({}))
        {
            requests::check_metadata(&metadata)?;
            // Text and metadata may each fit a request, and not both.
            requests::post(
                &self.session.credentials,
                thread.id().as_deref(),
                message(&id, text, Some(&metadata)),
            )?;
            lock(&thread.metadata).insert(id.clone(), metadata);
        }
        thread.update(|transcript| transcript.add_outgoing(&id, text, now_timestamp()));
        self.deliver(&thread, &id, text).await
    }

    pub async fn retry(&self, id: &str) -> Result<String> {
        let thread = self.thread();
        let id = lock(&thread.transcript).current_id(id);
        let message = lock(&thread.transcript).message(&id).cloned().ok_or_else(|| {
            Violation::new("chat-message", "messageId", "names no message here; take it from a snapshot")
        })?;
        match &message.parts[..] {
            [ChatPart::Text(part)] if message.status != ChatMessageStatus::SENT => {
                thread.update(|transcript| transcript.mark_outgoing(&id, ChatMessageStatus::SENDING));
                self.deliver(&thread, &id, &part.text).await
            }
            _ => Ok(id),
        }
    }

    async fn deliver(&self, thread: &Thread, id: &str, text: &str) -> Result<String> {
        let _sending = Sending(thread, id);
        let _turn = thread.post_turn.lock().await;
        let was_in_doubt = lock(&thread.transcript).in_doubt().iter().any(|message| message.id == id);
        let earlier = if was_in_doubt { Outcome::Unknown } else { Outcome::NotApplied };
        let result = async {
            if was_in_doubt && thread.id().is_some() {
                self.look_for(thread, id).await?;
            }
            self.look_for_conversation(thread).await?;
            let arrived_as = arrived_as(&mut lock(&thread.transcript), id);
            match arrived_as {
                Some(stored_id) => Ok(stored_id),
                None => self.post_message(thread, id, text, was_in_doubt).await,
            }
        };
        result.await.map_err(|error| {
            let outcome = error.outcome().max(earlier);
            error.with_outcome(outcome)
        })
    }

    async fn post_message(
        &self,
        thread: &Thread,
        id: &str,
        text: &str,
        was_in_doubt: bool,
    ) -> Result<String> {
        let metadata = lock(&thread.metadata).get(id).cloned();
        if metadata.is_some() && self.session.drops_metadata().await? {
            thread.update(|transcript| transcript.withdraw_outgoing(id));
            lock(&thread.metadata).remove(id);
            let message =
                "would be dropped, since this server is release 3.19.0 of Novu; send the message without it";
            return Err(Violation::new("chat-metadata", "$.metadata", message).into());
        }
        self.let_previous_pass(thread).await;
        let conversation_id = thread.id();
        let members = message(id, text, metadata.as_ref());
        let body = requests::post(&self.session.credentials, conversation_id.as_deref(), members)?;
        // Before the post, since a call that is cancelled may arrive too.
        thread.update(|transcript| transcript.set_in_doubt(id, self.session.server() != Server::HonoursIds));
        let receipt =
            once_it_exists(thread, || self.session.post_message(&body)).await.inspect_err(|error| {
                if error.outcome() == Outcome::NotApplied && !was_in_doubt {
                    thread.update(|transcript| transcript.set_in_doubt(id, false));
                }
                // Even after a failure, history may show that the message arrived.
                self.expect_answer();
            })?;
        self.session.note_receipt(id, &receipt);
        let stored_id = receipt.message_id.unwrap_or_else(|| id.into());
        thread.update(|transcript| transcript.confirm_outgoing(id, &stored_id));
        lock(&thread.metadata).remove(id);
        if self.session.server() == Server::IgnoresIds {
            lock(&thread.accepted).push_back((stored_id.clone(), Instant::now()));
        }
        match (conversation_id, receipt.identifier) {
            (None, Some(begun)) => thread.begin(&begun),
            (Some(ours), Some(theirs)) if ours != theirs => {
                tracing::warn!("an earlier attempt at a message had started a conversation of its own");
            }
            _ => {}
        }
        self.expect_answer();
        Ok(stored_id)
    }

    /// Release 3.19.0 accepts and then drops a message that comes while it hands the last one to the agent.
    async fn let_previous_pass(&self, thread: &Thread) {
        let previous = lock(&thread.accepted).back().cloned();
        let Some((id, accepted_at)) = previous.filter(|(_, at)| at.elapsed() < STORING) else { return };
        let is_stored = |transcript: &Transcript| transcript.stored_at(&id).is_some();
        // If the pages cannot be read, the post has its own chance to fail.
        let _ = thread.read_until(&self.session, accepted_at + STORING, is_stored).await;
        let stored_at = lock(&thread.transcript).stored_at(&id);
        if stored_at.is_none_or(|sequence| sequence == thread.latest_sequence()) {
            sleep(HANDING_OVER).await;
        }
    }

    pub async fn answer_approval(&self, approval_id: &str, decision: &ChatDecision) -> Result<()> {
        let thread = self.thread();
        let action_id =
            requests::approval_action(&lock(&thread.transcript).snapshot(), approval_id, decision)?;
        let is_settled = |transcript: &Transcript| {
            !matches!(transcript.approval_source(approval_id), ApprovalSource::Placeholder(_))
        };
        thread.read_until(&self.session, Instant::now() + CARD_DELAY, is_settled).await?;
        let source = match lock(&thread.transcript).approval_source(approval_id) {
            ApprovalSource::Prompt(id) | ApprovalSource::Placeholder(id) => Some(id),
            ApprovalSource::Omitted => None,
        };
        self.act(&thread, json!({ "actionId": action_id, "sourceMessageId": source })).await
    }

    /// Each call has its own key, so Novu drops a resend and not a second click.
    pub async fn act(&self, thread: &Thread, mut members: Value) -> Result<()> {
        let _turn = thread.post_turn.lock().await;
        members["idempotencyKey"] = random_id("idem_").into();
        let body = requests::post(&self.session.credentials, thread.id().as_deref(), members)?;
        let result = once_it_exists(thread, || self.session.post(&body)).await;
        self.expect_answer();
        result.map(drop)
    }

    pub async fn stop(&self) -> Result<bool> {
        let thread = self.thread();
        if thread.id().is_none() {
            // A first message may be on its way.
            drop(thread.post_turn.lock().await);
        }
        let Some(id) = thread.id() else { return Ok(false) };
        let was_running = self.session.cancel(&id).await?;
        self.behind.notify_one();
        Ok(was_running)
    }

    pub fn expect_answer(&self) {
        self.state().polling.note_post();
        self.behind.notify_one();
    }
}

fn message(id: &str, text: &str, metadata: Option<&Value>) -> Value {
    json!({ "text": text, "messageId": id, "metadata": metadata })
}

/// The id of a message that needs no more sending.
fn arrived_as(transcript: &mut Transcript, id: &str) -> Option<String> {
    let id = transcript.current_id(id);
    let is_sent = transcript.message(&id).is_some_and(|message| message.status == ChatMessageStatus::SENT);
    (is_sent || transcript.stored_at(&id).is_some()).then_some(id)
}

/// Novu may confirm a first message before it has made the conversation, and refuses posts until it has.
async fn once_it_exists<T, Post: Future<Output = Result<T>>>(
    thread: &Thread,
    post: impl Fn() -> Post,
) -> Result<T> {
    let mut pause = FIRST_PAUSE;
    loop {
        match post().await {
            Err(error)
                if error.status() == Some(404)
                    && error.outcome() == Outcome::NotApplied
                    && thread.is_new() =>
            {
                sleep(pause).await;
                pause *= 2;
            }
            result => return result,
        }
    }
}

/// Ids are unique across the whole environment, so they come from the system's randomness.
fn random_id(prefix: &str) -> String {
    let digits = std::iter::successors(Some(Uuid::new_v4().as_u128()), |bits| Some(bits / 36)).take(12);
    prefix.chars().chain(digits.filter_map(|bits| char::from_digit((bits % 36) as u32, 36))).collect()
}
