//! One activity as text. Only its heading starts at the margin, so a message cannot pass for an entry.

use novu_agents::Activity;
use serde_json::{Value, json};

use super::print::one_line;
use crate::card::{self, elements, text};

/// `2026-01-31T09:00:00.000Z` as `2026-01-31 09:00:00Z`. Any other form is left alone.
pub fn time(iso: &str) -> String {
    match iso.strip_suffix('Z').and_then(|utc| utc.split('.').next()) {
        Some(seconds) => format!("{}Z", seconds.replace('T', " ")),
        None => iso.into(),
    }
}

pub fn entry(activity: &Activity) -> String {
    let (rich, tool) = (json!(activity.rich_content), json!(activity.tool_data));
    let sender =
        activity.sender_name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&activity.sender_id);
    let heading = format!(
        "{}  {}  {}",
        one_line(&time(&activity.created_at)),
        one_line(&format!("[{}] {sender}", activity.sender_type)),
        one_line(&describe_activity(activity, &rich, &tool)),
    );

    let mut body = vec![rich["markdown"].as_str().unwrap_or(&activity.content).to_owned()];
    body.extend(rich.get("card").into_iter().flat_map(card::lines));
    let files = elements(&rich["files"]).map(|file| text(&file["filename"]));
    let attachments =
        elements(&rich["attachments"]).map(|file| text(file.get("name").unwrap_or(&file["type"])));
    body.extend(files.chain(attachments).map(|name| format!("file: {}", one_line(&name))));
    let signal = json!(activity.signal_data);
    let facts = [
        ("input", &tool["input"]),
        ("output", &tool["output"]),
        ("payload", &signal["payload"]),
        ("connection", &rich["mcpConnection"]),
        ("request", &rich["humanInteraction"]),
        ("run", &rich["lifecycle"]),
        ("data", &rich["custom"]["data"]),
    ];
    body.extend(
        facts.iter().filter(|(_, value)| !value.is_null()).map(|(label, value)| format!("{label}: {value}")),
    );
    let body =
        body.iter().flat_map(|part| part.lines()).map(|line| format!("\n    {}", line.replace('\t', "    ")));
    heading.trim_end().to_owned() + &String::from_iter(body)
}

fn describe_activity(activity: &Activity, rich: &Value, tool: &Value) -> String {
    let message = activity.platform_message_id.as_deref().unwrap_or_default();
    let tool_name = ["toolName", "toolCallId", "approvalId"].iter().find_map(|name| tool[name].as_str());
    let tool_name = tool_name.unwrap_or("a tool");
    match activity.type_.as_str() {
        "message" => format!("wrote {message}"),
        "edit" => format!("edited {message}"),
        "delete" => format!("deleted {message}"),
        "reaction" => {
            let verb = if rich["reaction"]["added"] == false { "took back" } else { "reacted with" };
            format!("{verb} :{}: on {message}", text(&rich["reaction"]["emoji"]))
        }
        "signal" => format!("signalled {}", activity.signal_data.as_ref().map_or("", |signal| &signal.type_)),
        "tool_approval_request" => format!("asked to use {tool_name}"),
        "tool_approval_decision" => match tool["approved"].as_bool() {
            Some(true) => format!("approved {tool_name}"),
            Some(false) => format!("denied {tool_name}"),
            None => format!("decided on {tool_name}"),
        },
        "tool_result" => format!("used {tool_name}"),
        "custom" => format!("emitted {}", text(&rich["custom"]["name"])),
        other => other.replace('_', " "),
    }
}
