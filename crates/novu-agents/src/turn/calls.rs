//! The verbs over untyped arguments. The typed verbs and every binding go through these.

use novu_agents_protocol::effect::{self, Draft, Effect, text_argument};
use serde_json::Value;
use uuid::Uuid;

use super::Turn;
use super::outbox::Receipt;
use crate::sync::lock;
use crate::{HumanKind, Result, Signal, Violation};

fn optional_text(name: &str, arguments: &mut Value) -> Result<Option<String>> {
    let value = Some(arguments[name].take()).filter(|value| !value.is_null());
    Ok(value.map(|value| text_argument(name, value)).transpose()?)
}

impl Turn {
    fn checked_message(&self, arguments: &mut Value) -> Result<Draft> {
        let platform = self.conversation_ref().platform.as_ref();
        Ok(Draft::check(arguments["content"].take(), arguments["files"].take(), platform)?)
    }

    /// `{content, files, quote, key}`, as an effect with the message's id.
    pub(crate) fn post_effect(&self, mut arguments: Value) -> Result<(String, Effect)> {
        let message = self.checked_message(&mut arguments)?;
        let (quote, key) = (optional_text("quote", &mut arguments)?, optional_text("key", &mut arguments)?);
        let id = lock(&self.0.ids).next(key.as_deref());
        Ok((id.clone(), Effect::Post { id, message, quote }))
    }

    pub(crate) fn start_reply(&self, arguments: Value) -> Result<(String, Receipt)> {
        let (id, effect) = self.post_effect(arguments)?;
        Ok((id, self.start(effect)?))
    }

    /// `{content, files}`.
    pub(crate) fn start_edit(&self, message_id: Value, mut arguments: Value) -> Result<Receipt> {
        if let Some(name) = ["quote", "key"].into_iter().find(|name| !arguments[name].is_null()) {
            return Err(Violation::new(
                "unknown-field",
                format!("$.{name}"),
                "is only for a new message; remove it",
            )
            .into());
        }
        self.start(Effect::Edit {
            id: text_argument("messageId", message_id)?,
            message: self.checked_message(&mut arguments)?,
        })
    }

    pub(crate) fn start_approval(&self, call: Value, card: Value) -> Result<Receipt> {
        let call = effect::tool_call(call)?;
        let message = effect::approval_card(&call, card, !self.0.outbox.route.is_ingest())?;
        let request = Effect::ApprovalRequest { call, posts_default_card: message.is_none() };
        let card =
            message.map(|message| Effect::Post { id: lock(&self.0.ids).next(None), message, quote: None });
        self.0.outbox.send(std::iter::once(request).chain(card).collect())
    }

    pub(crate) fn start_tool(&self, call: Value) -> Result<Receipt> {
        let call = effect::tool_call(call)?;
        let has_input = call.input.as_ref().and_then(Value::as_object).is_some_and(|input| !input.is_empty());
        let input = has_input.then(|| Effect::ToolInput(call.clone()));
        self.0.outbox.send(std::iter::once(Effect::ToolStarted(call)).chain(input).collect())
    }

    pub(crate) fn start(&self, effect: Effect) -> Result<Receipt> {
        self.0.outbox.send(vec![effect])
    }

    /// Sends what is queued, and gives the wait for that.
    pub(crate) fn start_flush(&self) -> Result<impl Future<Output = Result<()>> + use<>> {
        self.0.outbox.send(Vec::new())?;
        let idle = self.0.outbox.idle();
        Ok(async move {
            idle.await;
            Ok(())
        })
    }

    /// The wait for an effect. A failure that it returns is not reported again at the turn's end.
    pub(crate) fn outcome_of(&self, receipt: Receipt) -> impl Future<Output = Result<()>> + use<> {
        let outbox = self.0.outbox.clone();
        async move { receipt.peek().await.map_err(|failure| outbox.report(failure)) }
    }

    pub(crate) fn queue(&self, effect: Effect) -> Result<()> {
        self.0.outbox.queue(effect)
    }

    pub(crate) fn queue_signal(&self, signal: Value) -> Result<()> {
        let effect = Effect::signal(signal)?;
        // One lock over both steps keeps the local copy in the order of the queue.
        let mut metadata = lock(&self.0.metadata);
        self.0.outbox.check_open()?;
        if let Effect::Signal(signal) = &effect {
            apply_to_metadata(signal, &mut metadata);
        }
        self.queue(effect)
    }

    /// `{prompt, options, to, sender, ttlSeconds, requestId}`. Returns the request's id.
    pub(crate) fn queue_human(&self, kind: HumanKind, mut arguments: Value) -> Result<String> {
        let id =
            optional_text("requestId", &mut arguments)?.unwrap_or_else(|| format!("hr_{}", Uuid::new_v4()));
        arguments["requestId"] = id.as_str().into();
        self.queue(Effect::human(kind, arguments)?)?;
        Ok(id)
    }
}

pub(crate) fn delete_effect(message_id: Value) -> Result<Effect> {
    Ok(Effect::Delete { id: text_argument("messageId", message_id)? })
}

fn apply_to_metadata(signal: &Signal, metadata: &mut serde_json::Map<String, Value>) {
    match signal {
        Signal::SetMetadata(set) => drop(metadata.insert(set.key.clone(), set.value.clone())),
        Signal::DeleteMetadata(delete) => drop(metadata.shift_remove(&delete.key)),
        Signal::ClearMetadata(_) => metadata.clear(),
        _ => {}
    }
}
