//! The turn that every language runs, through the typed verbs.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::stream;
use novu_agents::{
    Card, CardButton, MessageHandle, OutgoingFile, OutgoingMessage, Question, Result, ToolCall, ToolResult,
    Trigger, Turn,
};
use serde_json::Value;

use crate::rig::Rig;

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn message(step: &Value) -> OutgoingMessage {
    let mut message = step["markdown"].as_str().map(OutgoingMessage::new).unwrap_or_else(|| {
        let button = CardButton::new(text(&step["buttonId"]), text(&step["buttonLabel"]));
        Card::titled(text(&step["cardTitle"])).text(text(&step["cardText"])).actions([button]).into()
    });
    for file in list(&step["files"]) {
        message = message
            .with_file(OutgoingFile::from_bytes(text(&file["filename"]), text(&file["text"])).unwrap());
    }
    step["quote"].as_str().into_iter().fold(message, OutgoingMessage::with_quote)
}

async fn perform(turn: &Turn, step: &Value, messages: &mut HashMap<String, MessageHandle>) -> Result<()> {
    let get = |name: &str| text(&step[name]);
    let call = || ToolCall::new(get("id"), get("name")).with_input(step["input"].clone());
    match get("verb") {
        "reply" => {
            turn.reply(message(step)).await.map(|handle| drop(messages.insert(get("as").into(), handle)))
        }
        "edit" => messages[get("message")].edit(message(step)).await,
        "delete" => messages[get("message")].delete().await,
        "stream" => turn.stream(stream::iter(list(&step["chunks"]).map(text))).await.map(drop),
        "typing" => turn.typing(get("status")).await,
        "stopTyping" => turn.stop_typing().await,
        "toolStarted" => turn.tool_started(call()).await,
        "requestToolApproval" => turn.request_tool_approval(call(), None).await,
        "toolResult" => {
            let result = ToolResult::new(get("toolCallId")).with_output(step["output"].clone());
            turn.tool_result(result.with_preview(get("preview"))).await
        }
        "emit" => turn.emit(get("name"), step["data"].clone()).await,
        "setMetadata" => turn.metadata().set(get("key"), step["value"].clone()),
        "deleteMetadata" => turn.metadata().delete(get("key")),
        "addReaction" => turn.add_reaction(get("messageId"), get("emoji")),
        "removeReaction" => turn.remove_reaction(get("messageId"), get("emoji")),
        "resolve" => turn.resolve(get("summary")),
        "trigger" => turn.trigger(
            Trigger::new(get("workflowId")).with_to(get("to")).with_payload(step["payload"].clone()),
        ),
        "askChoice" => {
            let question =
                Question::new(get("prompt")).with_sender(get("sender")).with_request_id(get("requestId"));
            let ttl = Duration::from_secs(step["ttlSeconds"].as_u64().unwrap());
            turn.ask_choice(question.with_ttl(ttl), list(&step["options"]).map(text)).map(drop)
        }
        verb => panic!("no verb {verb}"),
    }
}

#[tokio::test]
async fn the_scenario_gives_its_events() {
    let scenario: Value =
        serde_json::from_str(include_str!("../../../../tests/scenarios/turn.json")).unwrap();
    let rig = Rig::on(text(&scenario["platform"])).await;
    rig.keyed(text(&scenario["key"]), async |turn| {
        let mut messages = HashMap::new();
        for step in list(&scenario["steps"]) {
            perform(&turn, step, &mut messages).await?;
        }
        Ok(())
    })
    .await
    .unwrap();

    let events = rig.events();
    let mut expected = scenario["events"].to_string();
    for (number, post) in (1..).zip(events.iter().filter(|event| event["type"] == "message")) {
        expected = expected.replace(&format!("{{{{msg:{number}}}}}"), text(&post["messageId"]));
    }
    assert_eq!(events, serde_json::from_str::<Vec<Value>>(&expected).unwrap());
    assert_eq!(rig.texts(), ["Found it.", "All done. 🎉"]);
}
