//! What each ingest event does. Most of the reply route's field rules do not apply here.

use novu_agents_protocol::limits::CUSTOM_DATA_BYTES;
use serde_json::{Value, json};

use super::fields::{Field, Problems};
use super::reply_fields;
use crate::api_error::ApiError;
use crate::effects::{Content, Effects, Post};
use crate::json::LooseJson;
use crate::snapshot::ActivityKind;
use crate::text::is_blank;

const NOVU_TOOLS: [&str; 2] = ["novu_resolve", "novu_tool_catalog"];

pub(super) fn apply(effects: &mut Effects, envelope: &Value) -> Result<(), ApiError> {
    let event = &envelope["event"];
    let [run_id, turn_id] = ["runId", "turnId"].map(|name| envelope[name].as_str().unwrap_or_default());
    let is_novu_tool = NOVU_TOOLS.iter().any(|name| event["toolName"] == *name);
    follow_turn(effects, envelope);
    match event["type"].as_str().unwrap_or_default() {
        "message" => message(effects, event)?,
        "channel.edit" => edit(effects, event)?,
        "channel.delete" => {
            if let Some(id) = platform_id(effects, event) {
                effects.delete(&id);
            }
        }
        "channel.reaction" => reaction(effects, event)?,
        "channel.typing" if event["state"] == "off" => effects.stop_typing(),
        "channel.typing" => effects.start_typing(event["status"].as_str()),
        "signal" => {
            let signal = event["signal"].given().ok_or_else(ApiError::internal)?;
            effects.check_agent_active()?;
            effects.signals(std::slice::from_ref(signal))?;
        }
        "resolve" => {
            effects.check_agent_active()?;
            effects.resolve(event["summary"].string());
        }
        "tool-use-start" | "tool-use-done" | "tool-approval-request" if is_novu_tool => {}
        "tool-use-start" => effects.show_tool(event, None),
        "tool-use-done" => {
            if event["input"].as_object().is_some_and(|input| !input.is_empty()) {
                effects.show_tool(event, Some(&event["input"]));
            }
        }
        "tool-use-result" => tool_result(effects, event)?,
        "tool-approval-request" => approval_request(effects, event)?,
        "run-start" => effects.start_run(run_id),
        "run-finish" => {
            effects.ledger.end_turn(turn_id);
            effects.finish_run(run_id, event["outcome"].string());
        }
        "run-error" => {
            effects.ledger.end_turn(turn_id);
            effects.fail_run(run_id, event["message"].string(), event["code"].string());
        }
        "custom" | "provider-event" if effects.switches.is_3_19() => {
            effects.thread.note_dropped(format!("event: release 3.19 ignores type {}", event["type"]));
        }
        "custom" => custom(effects, event, &format!("custom:{run_id}:{}", envelope["sequence"]))?,
        "provider-event" if effects.thread.feed.is_some() => effects.thread.send_live(event.clone()),
        other => effects.thread.note_dropped(format!("event: type {other:?} has no effect")),
    }
    Ok(())
}

/// Notes whose event this is, and whether it ends that turn. A stopped turn's events count too.
pub(super) fn follow_turn(effects: &mut Effects, envelope: &Value) {
    effects.turn_id = envelope["turnId"].string();
    let outcome = match envelope["event"]["type"].as_str() {
        Some("run-finish") => envelope["event"]["outcome"].as_str().unwrap_or("completed"),
        Some("run-error") => "error",
        _ => return,
    };
    // Every `onResolve` of a conversation has the same turn id, and a resend must not end the next.
    let key = format!("end:{}:{}", envelope["turnId"], envelope["runId"]);
    if effects.ledger.claim(&key, &effects.thread.conversation.id) {
        effects.end_turn(outcome);
    }
}

fn message(effects: &mut Effects, event: &Value) -> Result<(), ApiError> {
    if event["role"] == "user" {
        return Err(ApiError::new(400, "Only messages with role \"assistant\" can be ingested"));
    }
    let Some(content) = content(effects, event)? else { return Ok(()) };
    let client_id = event["messageId"].non_empty();
    if let Some(id) = client_id
        && is_replay(effects, id)?
    {
        return Ok(());
    }
    let files = files(event);
    check_command("reply.files", &files, |problems, files| {
        problems.optional_objects(files, |problems, file| problems.ids(file, &["filename"]));
    })?;
    let quote = if effects.switches.is_3_19() { &Value::Null } else { &event["quoteReply"] };
    check_command("quoteReply", quote, |problems, quote| {
        problems.optional_object(quote, |problems, quote| problems.ids(quote, &["messageId"]));
    })?;
    effects.check_agent_active()?;
    let quotes = quote["messageId"].as_str();
    effects.post(Post {
        content: Content::from_wire(content, files.items()),
        client_id,
        quotes,
        deltas: &[],
    })?;
    // Novu forgets the id of a post that failed, so a resend tries again.
    if let Some(id) = client_id {
        effects.ledger.claim(id, &effects.thread.conversation.id);
    }
    Ok(())
}

fn edit(effects: &mut Effects, event: &Value) -> Result<(), ApiError> {
    let Some(content) = content(effects, event)? else { return Ok(()) };
    let Some(id) = platform_id(effects, event) else { return Ok(()) };
    let kind = if content["markdown"].is_null() { "card" } else { "markdown" };
    let content = json!({kind: content[kind], "files": files(event)});
    check_command("edit.content", &content, reply_fields::content)?;
    effects.check_agent_active()?;
    effects.edit(&id, Content::from_wire(&content, content["files"].items()))
}

fn reaction(effects: &mut Effects, event: &Value) -> Result<(), ApiError> {
    let Some(id) = platform_id(effects, event) else { return Ok(()) };
    let add = event["op"] != "remove";
    if add {
        let reaction = json!({"emojiName": event["emoji"]});
        check_command("addReactions.0", &reaction, |problems, reaction| {
            problems.ids(reaction, &["emojiName"])
        })?;
    }
    effects.react(&id, event["emoji"].as_str().unwrap_or_default(), add);
    Ok(())
}

fn tool_result(effects: &mut Effects, event: &Value) -> Result<(), ApiError> {
    let parts = event["content"].as_array().ok_or_else(ApiError::internal)?;
    let result = json!({"toolCallId": event["toolUseId"]});
    check_command("toolResults.0", &result, |problems, result| problems.ids(result, &["toolCallId"]))?;
    let of_type = |name: &'static str| parts.iter().filter(move |part| part["type"] == name);
    let preview: String = of_type("text").filter_map(|part| part["text"].as_str()).collect();
    let output = of_type("json").next_back().and_then(|part| part["value"].given());
    effects.thread.record(ActivityKind::ToolResult {
        tool_call_id: event["toolUseId"].string().unwrap_or_default(),
        tool_name: None,
        output: output.cloned().unwrap_or_else(|| preview.as_str().into()),
        preview: Some(preview).filter(|preview| !preview.is_empty()),
    });
    Ok(())
}

fn approval_request(effects: &mut Effects, event: &Value) -> Result<(), ApiError> {
    let request = json!({
        "approvalId": event["approvalId"],
        "toolCallId": event["toolUseId"],
        "name": event["toolName"],
        "input": event["input"],
        "to": event["to"],
        "from": event["from"],
        "ttlSeconds": event["ttlSeconds"],
    });
    let release = effects.switches.release;
    check_command("toolApprovalRequest", &request, |problems, request| {
        reply_fields::approval_request(problems, request, release)
    })?;
    effects.check_agent_active()?;
    let reply = if event["deliverCard"] == true { json!({"toolApprovalCard": {}}) } else { Value::Null };
    effects.request_approval(&request, &reply).map(drop)
}

fn custom(effects: &mut Effects, event: &Value, key: &str) -> Result<(), ApiError> {
    let data = &event["data"];
    match event["name"].non_empty() {
        None => effects.thread.note_dropped("custom: it has no name"),
        Some(_) if data.to_string().len() > CUSTOM_DATA_BYTES => {
            effects.thread.note_dropped("custom: its data is over 64 KiB");
        }
        Some(_) if is_replay(effects, key)? => {}
        Some(name) => {
            effects.ledger.claim(key, &effects.thread.conversation.id);
            effects.thread.record(ActivityKind::Custom { name: name.to_owned(), data: data.clone() });
        }
    }
    Ok(())
}

/// The event's content, or `None` when Novu skips the event as blank.
fn content<'a>(effects: &mut Effects, event: &'a Value) -> Result<Option<&'a Value>, ApiError> {
    let content = event["content"].given().ok_or_else(ApiError::internal)?;
    let is_blank = content["markdown"].as_str().map_or(content["card"].is_null(), is_blank);
    if is_blank {
        effects.thread.note_dropped(format!("{} event: its content is blank", event["type"]));
    }
    Ok((!is_blank).then_some(content))
}

/// The event's files in the reply route's shape.
fn files(event: &Value) -> Value {
    let convert = |file: &Value| {
        let filename = file["name"].given().unwrap_or(&file["fileId"]);
        json!({"filename": filename, "mimeType": file["mediaType"], "data": file["data"], "url": file["url"]})
    };
    event["files"].items().iter().map(convert).collect()
}

/// Identifiers are unique in the environment, so one from another conversation breaks an index.
fn is_replay(effects: &Effects, identifier: &str) -> Result<bool, ApiError> {
    match effects.ledger.owner_of(identifier) {
        Some(owner) if owner != effects.thread.conversation.id => Err(ApiError::internal()),
        owner => Ok(owner.is_some()),
    }
}

fn platform_id(effects: &mut Effects, event: &Value) -> Option<String> {
    let id = event["messageId"].as_str().and_then(|id| effects.thread.platform_id(id)).map(str::to_owned);
    if id.is_none() {
        effects.thread.note_dropped(format!("{} event: no message {}", event["type"], event["messageId"]));
    }
    id
}

/// Applies the few rules of the internal reply call that an event becomes.
fn check_command(
    path: &str,
    value: &Value,
    check: impl FnOnce(&mut Problems, &Field),
) -> Result<(), ApiError> {
    let mut problems = Problems::default();
    check(&mut problems, &Field::new(path, value));
    let Some((path, _)) = problems.messages.first().and_then(|message| message.split_once(' ')) else {
        return Ok(());
    };
    Err(ApiError::invalid_command(path, problems.messages.clone(), value))
}
