//! A turn's verbs by name, so that a binding only has to pass its arguments along.

use novu_agents_protocol::effect::Effect;
use serde_json::{Value, json};

use crate::turn::calls::delete_effect;
use crate::{HumanKind, Pending, Result, StreamWriter, Turn, Typing, Violation};

/// A verb that passed its checks.
pub struct Started {
    /// The message's id for `reply`, the request's id for a human request, and else null.
    pub value: Value,
    /// The wait for a verb that is sent at once. If it is never polled, a failure is reported when
    /// the turn ends.
    pub pending: Option<Pending<()>>,
}

/// Checks a verb and takes its place in the order, without blocking. `arguments` is an object, in
/// which null counts as absent.
///
/// | Sent at once | Arguments |
/// |---|---|
/// | `reply` | `content`, `files`, `quote`, `key` |
/// | `edit`; `delete` | `messageId`, `content`, `files`; `messageId` |
/// | `typing`; `stopTyping`; `flush` | `status`; none; none |
/// | `requestToolApproval`; `toolStarted` | `toolCall`, `card`; `toolCall` |
/// | `toolResult` | `toolCallId`, `toolName`, `output`, `preview` |
/// | `emit` | `name`, `data` |
///
/// | Queued | Arguments |
/// |---|---|
/// | `setMetadata`; `deleteMetadata`; `clearMetadata` | `key`, `value`; `key`; none |
/// | `trigger` | `workflowId`, `to`, `payload` |
/// | `resolve` | `summary` |
/// | `addReaction`, `removeReaction`; `deleteMessage` | `messageId`, `emoji`; `messageId` |
/// | `ask`, `askApproval`, `askChoice`, `tell` | `prompt`, `options`, `to`, `sender`, `ttlSeconds`, `requestId` |
pub fn call(turn: &Turn, verb: &str, arguments: Value) -> Result<Started> {
    let mut arguments = if arguments.is_object() { arguments } else { json!({}) };
    let mut take = |name: &str| arguments.get_mut(name).map(Value::take).unwrap_or_default();
    let sent =
        |value: Value, receipt| Started { value, pending: Some(Pending::new(Ok(turn.outcome_of(receipt)))) };
    let receipt = match verb {
        "reply" => return turn.start_reply(arguments).map(|(id, receipt)| sent(id.into(), receipt)),
        "flush" => {
            return Ok(Started { value: Value::Null, pending: Some(Pending::new(Ok(turn.start_flush()?))) });
        }
        "edit" => turn.start_edit(take("messageId"), arguments),
        "delete" => turn.start(delete_effect(take("messageId"))?),
        "typing" => turn.start(Effect::typing(take("status"))?),
        "stopTyping" => turn.start(Effect::Typing(Typing::Stop)),
        "requestToolApproval" => turn.start_approval(take("toolCall"), take("card")),
        "toolStarted" => turn.start_tool(take("toolCall")),
        "toolResult" => turn.start(Effect::tool_result(arguments)?),
        "emit" => turn.start(Effect::custom(take("name"), take("data"))?),
        _ => return queue(turn, verb, arguments).map(|value| Started { value, pending: None }),
    };
    Ok(sent(Value::Null, receipt?))
}

fn queue(turn: &Turn, verb: &str, mut arguments: Value) -> Result<Value> {
    let mut take = |name: &str| arguments.get_mut(name).map(Value::take).unwrap_or_default();
    let signal = |mut tags: Value, arguments: Value| {
        if let (Value::Object(signal), Value::Object(members)) = (&mut tags, arguments) {
            signal.extend(members.into_iter().filter(|(name, _)| name != "type" && name != "action"));
        }
        turn.queue_signal(tags)
    };
    let human = |kind, arguments| turn.queue_human(kind, arguments).map(Value::from);
    match verb {
        "ask" => return human(HumanKind::ASK, arguments),
        "askApproval" => return human(HumanKind::APPROVE, arguments),
        "askChoice" => return human(HumanKind::CHOOSE, arguments),
        "tell" => return human(HumanKind::TELL, arguments),
        "setMetadata" => signal(json!({ "type": "metadata", "action": "set" }), arguments),
        "deleteMetadata" => signal(json!({ "type": "metadata", "action": "delete" }), arguments),
        "clearMetadata" => signal(json!({ "type": "metadata", "action": "clear" }), arguments),
        "trigger" => signal(json!({ "type": "trigger" }), arguments),
        "resolve" => turn.queue(Effect::resolve(take("summary"))?),
        "addReaction" => turn.queue(Effect::reaction(take("messageId"), take("emoji"), true)?),
        "removeReaction" => turn.queue(Effect::reaction(take("messageId"), take("emoji"), false)?),
        "deleteMessage" => turn.queue(delete_effect(take("messageId"))?),
        _ => Err(Violation::new("unknown-field", "$", format!("a turn has no verb `{verb}`")).into()),
    }?;
    Ok(Value::Null)
}

/// For a producer that failed: waits until the text so far is shown.
pub async fn interrupt(writer: StreamWriter) {
    writer.interrupt().await;
}
