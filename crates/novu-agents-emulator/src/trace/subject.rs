//! What a request's body is about.

use novu_agents_protocol::playground::Note;
use serde_json::Value;

use crate::brief::brief;
use crate::fault::Fault;
use crate::json::LooseJson;

#[derive(Debug, PartialEq)]
pub(crate) struct Subject {
    pub conversation_id: String,
    /// The reply route names none.
    pub turn_id: Option<String>,
    pub has_files: bool,
    /// Its events' types, or its members' names.
    pub parts: String,
    /// Its first integer that Novu, whose numbers are doubles, does not keep.
    pub rounded: Option<i128>,
    posts: bool,
    /// Whether it edits a message, or asks for Novu's notice.
    reaches_platform: bool,
}

fn events(body: &Value) -> impl Iterator<Item = &Value> + Clone {
    body["events"].items().iter().map(|envelope| &envelope["event"])
}

fn rounded(value: &Value) -> Option<i128> {
    match value {
        Value::Number(number) => number.as_i128().filter(|integer| *integer as f64 as i128 != *integer),
        Value::Array(items) => items.iter().find_map(rounded),
        Value::Object(members) => members.values().find_map(rounded),
        _ => None,
    }
}

impl Subject {
    pub fn of(body: &[u8]) -> Self {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let members = body.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str));
        let members =
            members.filter(|name| !matches!(*name, "events" | "conversationId" | "integrationIdentifier"));
        let types =
            events(&body).filter_map(|event| event["signal"]["type"].as_str().or(event["type"].as_str()));
        let parts = Vec::from_iter(types.chain(members));
        let has = |names: &[&str]| parts.iter().any(|part| names.contains(part));
        let asks = body["signals"].items().iter().any(|signal| signal["type"] == "human");
        let posts = has(&["message", "human", "reply"])
            || asks
            || events(&body).any(|event| event["deliverCard"] == true);
        let mut contents = events(&body).chain([&body["reply"], &body["edit"]["content"]]);
        let conversation_id =
            body["conversationId"].as_str().or(body["events"][0]["conversationId"].as_str());
        Self {
            conversation_id: brief(conversation_id.unwrap_or_default()).to_ascii_lowercase(),
            turn_id: body["events"][0]["turnId"].string(),
            has_files: contents.any(|content| !content["files"].items().is_empty()),
            parts: brief(&parts.join(", ")),
            rounded: rounded(&body),
            posts,
            reaches_platform: has(&["channel.edit", "run-error", "edit", "error"]),
        }
    }

    /// Whether the request gets as far as where the fault strikes.
    pub fn meets(&self, fault: Fault) -> bool {
        match fault {
            Fault::PlanLimit => self.posts,
            Fault::PlatformFailure { .. } | Fault::PostedThenFailed | Fault::StallMidway { .. } => {
                self.posts || self.reaches_platform
            }
            _ => true,
        }
    }

    pub fn has_tools(&self) -> bool {
        self.parts.contains("tool")
    }

    /// What a body says of tools, for a bridge that sends no notes.
    pub fn tools(body: &Value) -> Vec<Note> {
        let text = |value: &Value| value.string().unwrap_or_default();
        let call = |id: &Value, name: &Value, input: &Value, needs_approval| Note::ToolCall {
            id: text(id),
            name: text(name),
            input: input.given().cloned(),
            needs_approval,
        };
        let result = |id: &Value, name: &Value, output: &Value| Note::ToolResult {
            id: text(id),
            name: name.string(),
            output: output.clone(),
            has_failed: false,
        };
        let of_ingest = events(body).filter_map(|event| {
            let (id, name) = (&event["toolUseId"], &event["toolName"]);
            match event["type"].as_str()? {
                "tool-use-start" | "tool-use-done" => Some(call(id, name, &event["input"], false)),
                "tool-approval-request" => Some(call(id, name, &event["input"], true)),
                "tool-use-result" => {
                    let last = event["content"].items().last()?;
                    Some(result(id, name, last["value"].given().unwrap_or(&last["text"])))
                }
                _ => None,
            }
        });
        let results = body["toolResults"].items().iter();
        let results = results.map(|given| result(&given["toolCallId"], &given["toolName"], &given["output"]));
        let asked = body["toolApprovalRequest"].given();
        let asked = asked.map(|asked| call(&asked["toolCallId"], &asked["name"], &asked["input"], true));
        of_ingest.chain(results).chain(asked).collect()
    }
}
