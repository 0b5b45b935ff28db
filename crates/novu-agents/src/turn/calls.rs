//! The verbs over untyped arguments, in which null counts as absent. The typed verbs and every binding
//! go through these. Each has the name and arguments that `bindings/api.yaml` gives it.

use novu_agents_protocol::channels::truncates_after;
use novu_agents_protocol::effect::{self, Draft, Effect, apply_to_metadata, object, text_argument};
use novu_agents_protocol::markdown::Pager;
use novu_agents_protocol::text::is_blank;
use serde_json::Value;
use uuid::Uuid;

use super::ids::page_id;
use super::outbox::{Failed, Receipt};
use super::{OutgoingMessage, Turn};
use crate::sync::lock;
use crate::{Content, HumanKind, Result, Typing};

/// A verb that is on its way.
pub(crate) struct Sent {
    pub turn: Turn,
    receipt: Receipt,
    message_id: Option<String>,
}

impl Sent {
    pub fn new(turn: &Turn, effects: Vec<Effect>) -> Result<Self> {
        Ok(Self { turn: turn.clone(), receipt: turn.outbox().send(effects)?, message_id: None })
    }

    /// Gives the id of the message that it posted, if any. A failure is not reported yet.
    pub async fn settled(self) -> Result<Option<String>, Failed> {
        self.receipt.settled().await?;
        Ok(self.message_id.map(|id| self.turn.outbox().route.lasting_id(&id)))
    }

    /// The same, for a caller who is sure to see the result.
    pub async fn reported(self) -> Result<Option<String>> {
        let outbox = self.turn.outbox().clone();
        self.settled().await.map_err(|failed| outbox.report(failed))
    }
}

fn optional_text(name: &str, value: Value) -> Result<Option<String>> {
    Ok(if value.is_null() { None } else { Some(text_argument(name, value)?) })
}

fn draft(turn: &Turn, content: Value, files: Value) -> Result<Draft> {
    Ok(Draft::check(content, files, turn.conversation_ref().platform.as_ref())?)
}

/// The markdown and the channel's limit, if Novu would drop its end.
fn too_long<'a>(turn: &Turn, message: &'a Draft) -> Option<(&'a str, usize)> {
    let Content::Markdown(text) = &message.content else { return None };
    let limit = truncates_after(turn.conversation_ref().platform.as_ref())?;
    (text.encode_utf16().count() > limit).then_some((text, limit))
}

/// One post, or one for each page of markdown that is too long for the channel.
fn posts(turn: &Turn, content: Value, files: Value, quote: Value, key: Value) -> Result<Vec<Effect>> {
    let message = draft(turn, content, files)?;
    let (mut quote, key) = (optional_text("quote", quote)?, optional_text("key", key)?);
    let id = lock(&turn.0.ids).next(key.as_deref());
    let Some((text, limit)) = too_long(turn, &message) else {
        return Ok(vec![Effect::Post { id, message, quote }]);
    };
    let (mut pager, mut files) = (Pager::new(limit), message.files.clone());
    let pages = pager.push(text).into_iter().chain([pager.page().into()]).filter(|page| !is_blank(page));
    let post = |(earlier, page)| Effect::Post {
        id: page_id(&id, earlier),
        message: Draft { content: Content::Markdown(page), files: std::mem::take(&mut files) },
        quote: quote.take(),
    };
    Ok(pages.enumerate().map(post).collect())
}

/// What a handler's returned message posts. Blank text posts nothing, and nor
/// does the id that a last `ask` gave.
pub(crate) fn answer(turn: &Turn, answer: OutgoingMessage) -> Result<Vec<Effect>> {
    let [content, files, quote, key] = answer.into_parts();
    let has_files = files.as_array().is_some_and(|files| !files.is_empty());
    let is_request_id = |text: &str| lock(&turn.0.request_ids).iter().any(|id| id == text);
    match content.as_str() {
        Some(text) if !has_files && (is_blank(text) || is_request_id(text)) => Ok(Vec::new()),
        _ => posts(turn, content, files, quote, key),
    }
}

pub(crate) fn reply(turn: &Turn, content: Value, files: Value, quote: Value, key: Value) -> Result<Sent> {
    let posts = posts(turn, content, files, quote, key)?;
    let message_id = posts.last().map(|post| post.subject().into());
    Ok(Sent { message_id, ..Sent::new(turn, posts)? })
}

pub(crate) fn edit(turn: &Turn, message_id: Value, content: Value, files: Value) -> Result<Sent> {
    let (id, message) = (text_argument("messageId", message_id)?, draft(turn, content, files)?);
    if let Some((_, limit)) = too_long(turn, &message) {
        tracing::warn!(
            "this channel may drop what an edit has past {limit} characters; send that by `reply`"
        );
    }
    Sent::new(turn, vec![Effect::Edit { id, message }])
}

pub(crate) fn delete(turn: &Turn, message_id: Value) -> Result<Sent> {
    Sent::new(turn, vec![Effect::Delete { id: text_argument("messageId", message_id)? }])
}

pub(crate) fn typing(turn: &Turn, status: Value) -> Result<Sent> {
    Sent::new(turn, vec![Effect::typing(status)?])
}

pub(crate) fn stop_typing(turn: &Turn) -> Result<Sent> {
    Sent::new(turn, vec![Effect::Typing(Typing::Stop)])
}

pub(crate) fn request_tool_approval(turn: &Turn, tool_call: Value, card: Value) -> Result<Sent> {
    let call = effect::tool_call(tool_call)?;
    let message = effect::approval_card(&call, card, !turn.outbox().route.is_ingest())?;
    if let Some(playground) = turn.outbox().playground() {
        playground.tool_call(&call, true);
    }
    let request = Effect::ApprovalRequest { call, posts_default_card: message.is_none() };
    let card = message.map(|message| Effect::Post { id: lock(&turn.0.ids).next(None), message, quote: None });
    Sent::new(turn, std::iter::once(request).chain(card).collect())
}

pub(crate) fn tool_started(turn: &Turn, tool_call: Value) -> Result<Sent> {
    let call = effect::tool_call(tool_call)?;
    if let Some(playground) = turn.outbox().playground() {
        playground.tool_call(&call, false);
    }
    let has_input = call.input.as_ref().and_then(Value::as_object).is_some_and(|input| !input.is_empty());
    let input = has_input.then(|| Effect::ToolInput(call.clone()));
    Sent::new(turn, std::iter::once(Effect::ToolStarted(call)).chain(input).collect())
}

pub(crate) fn tool_result(turn: &Turn, result: Value) -> Result<Sent> {
    let effect = Effect::tool_result(result)?;
    if let (Some(playground), Effect::ToolResult(result)) = (turn.outbox().playground(), &effect) {
        playground.tool_result(result, false);
    }
    Sent::new(turn, vec![effect])
}

pub(crate) fn emit(turn: &Turn, name: Value, data: Value) -> Result<Sent> {
    Sent::new(turn, vec![Effect::custom(name, data)?])
}

pub(crate) fn flush(turn: &Turn) -> Result<Sent> {
    let released = Sent::new(turn, Vec::new())?;
    Ok(Sent { receipt: turn.outbox().idle(), ..released })
}

pub(crate) fn set_metadata(turn: &Turn, key: Value, value: Value) -> Result<()> {
    signal(turn, metadata_signal(key, value))
}

/// For a value that must be at Novu before the turn goes on.
pub(crate) fn set_metadata_now(turn: &Turn, key: &str, value: Value) -> Result<Sent> {
    let effect = Effect::signal(metadata_signal(key.into(), value))?;
    apply_to_metadata(&effect, &mut lock(&turn.0.metadata));
    Sent::new(turn, vec![effect])
}

fn metadata_signal(key: Value, value: Value) -> Value {
    object([("type", "metadata".into()), ("action", "set".into()), ("key", key), ("value", value)])
}

pub(crate) fn delete_metadata(turn: &Turn, key: Value) -> Result<()> {
    signal(turn, object([("type", "metadata".into()), ("action", "delete".into()), ("key", key)]))
}

pub(crate) fn clear_metadata(turn: &Turn) -> Result<()> {
    signal(turn, object([("type", "metadata".into()), ("action", "clear".into())]))
}

pub(crate) fn trigger(turn: &Turn, workflow_id: Value, to: Value, payload: Value) -> Result<()> {
    signal(
        turn,
        object([("type", "trigger".into()), ("workflowId", workflow_id), ("to", to), ("payload", payload)]),
    )
}

fn signal(turn: &Turn, signal: Value) -> Result<()> {
    let effect = Effect::signal(signal)?;
    // One lock over both steps keeps the local copy in the order of the queue.
    let mut metadata = lock(&turn.0.metadata);
    turn.outbox().check_open()?;
    apply_to_metadata(&effect, &mut metadata);
    turn.outbox().queue(effect)
}

pub(crate) fn resolve(turn: &Turn, summary: Value) -> Result<()> {
    turn.outbox().queue(Effect::resolve(summary)?)
}

pub(crate) fn add_reaction(turn: &Turn, message_id: Value, emoji: Value) -> Result<()> {
    turn.outbox().queue(Effect::reaction(message_id, emoji, true)?)
}

pub(crate) fn remove_reaction(turn: &Turn, message_id: Value, emoji: Value) -> Result<()> {
    turn.outbox().queue(Effect::reaction(message_id, emoji, false)?)
}

pub(crate) fn delete_message(turn: &Turn, message_id: Value) -> Result<()> {
    turn.outbox().queue(Effect::Delete { id: text_argument("messageId", message_id)? })
}

/// `question` is `{prompt, options, to, sender, ttlSeconds, requestId}`. Returns the request's id.
pub(crate) fn human_request(turn: &Turn, kind: HumanKind, mut question: Value) -> Result<String> {
    let id = optional_text("requestId", question["requestId"].take())?;
    // A journal skips a request that was sent, so its id must come out the same.
    let is_kept = turn.outbox().journal.as_ref().is_some_and(|journal| journal.is_kept());
    let new_id = || if is_kept { lock(&turn.0.ids).next_request() } else { Uuid::new_v4() };
    let id = id.unwrap_or_else(|| format!("hr_{}", new_id()));
    question["requestId"] = id.as_str().into();
    turn.outbox().queue(Effect::human(kind, question)?)?;
    lock(&turn.0.request_ids).push(id.clone());
    Ok(id)
}

/// A verb for each kind of human request. Rust's typed ones pass a whole question instead.
macro_rules! human_requests {
    ($($verb:ident: $kind:ident $($options:ident)?;)*) => {$(
        #[cfg(feature = "bindings")]
        pub(crate) fn $verb(
            turn: &Turn,
            prompt: Value,
            $($options: Value,)?
            to: Value,
            sender: Value,
            ttl_seconds: Value,
            request_id: Value,
        ) -> Result<String> {
            let question = object([
                ("prompt", prompt),
                $(("options", $options),)?
                ("to", to),
                ("sender", sender),
                ("ttlSeconds", ttl_seconds),
                ("requestId", request_id),
            ]);
            human_request(turn, HumanKind::$kind, question)
        }
    )*};
}

human_requests! {
    ask: ASK;
    ask_approval: APPROVE;
    ask_choice: CHOOSE options;
    tell: TELL;
}
