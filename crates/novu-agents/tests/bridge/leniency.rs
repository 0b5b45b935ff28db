//! A delivery outlives a change in any member that does not identify it.

use novu_agents_protocol::delivery::Received;
use serde_json::{Value, json};

use crate::rig::{Rig, changed, echo, message};

fn full_payload() -> Value {
    let time = "2026-01-01T00:00:00.000Z";
    let said = json!({
        "text": "hi", "platformMessageId": "1", "timestamp": time, "markdown": "**hi**", "replyTo": { "messageId": "0" },
        "author": { "userId": "U", "fullName": "Mira O", "userName": "mira", "isBot": false, "email": "m@example.com", "isSystem": true },
        "attachments": [{ "type": "file", "url": "https://example.com/a", "name": "a", "mimeType": "text/plain", "size": 1 }],
    });
    changed(
        message("hi"),
        json!({
            "message": said, "previousMessage": said, "subscriberAccess": "open", "context": { "tenant": "acme" },
            "action": { "id": "go", "value": "1", "sourceMessageId": "2" },
            "reaction": { "messageId": "1", "emoji": { "name": "heart" }, "added": true, "message": said },
            "conversation": { "identifier": "c", "status": "active", "metadata": { "k": 1 }, "messageCount": 1, "createdAt": time, "lastActivityAt": time },
            "subscriber": { "subscriberId": "s", "firstName": "M", "lastName": "O", "email": "e", "phone": "p", "avatar": "a", "locale": "l", "data": { "k": 1 } },
            "notification": { "id": "n", "workflowId": "w", "messageId": "m", "platformMessageId": "p", "sentAt": time, "body": "b", "payload": { "k": 1 } },
            "humanResponse": {
                "requestId": "r", "interactionId": "hi_1", "kind": "ask", "status": "answered", "expired": false,
                "text": "t", "optionId": "o", "respondedBy": "M", "respondedBySubscriberId": "s",
            },
            "platformContext": {
                "threadId": "t", "channelId": "c", "isDM": true, "message": { "raw": 1 },
                "email": { "domain": { "id": "d", "name": "n", "data": { "k": "v" } }, "route": { "address": "a", "data": { "k": "v" } }, "rootMessageId": "r" },
            },
            "history": [{
                "role": "agent", "type": "message", "content": "c", "createdAt": time, "senderName": "M", "richContent": { "markdown": "c" },
                "signalData": { "type": "metadata", "payload": { "k": 1 } },
                "toolData": { "toolCallId": "c", "toolName": "n", "approvalId": "a", "input": { "k": 1 }, "approved": true, "output": 1 },
            }],
        }),
    )
}

/// The JSON pointer of every member and element.
fn pointers(json: &Value, above: &str) -> Vec<String> {
    let children: Vec<_> = match json {
        Value::Object(members) => members.iter().map(|(name, child)| (name.clone(), child)).collect(),
        Value::Array(values) => {
            values.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    let below = |(name, child)| {
        let own = format!("{above}/{name}");
        [pointers(child, &own), vec![own]].concat()
    };
    children.into_iter().flat_map(below).collect()
}

fn parse(payload: &Value) -> Result<Value, String> {
    let read = |text: String| Received::parse(&text).map(|received| json!(received.payload));
    // A leading space keeps a body from the direct reading, which must change nothing.
    let result = read(payload.to_string());
    assert_eq!(result, read(format!(" {payload}")));
    result
}

#[test]
fn every_member_arrives_as_it_was_sent() {
    let action = json!({ "actionId": "go", "value": "1", "sourceMessageId": "2" });
    assert_eq!(parse(&full_payload()).unwrap(), changed(full_payload(), json!({ "action": action })));
}

#[test]
fn a_member_that_is_dropped_null_or_mistyped_costs_nothing_around_it() {
    let whole = parse(&full_payload()).unwrap();
    for pointer in pointers(&full_payload(), "") {
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        let mut dropped = full_payload();
        match dropped.pointer_mut(parent).unwrap() {
            Value::Object(members) => drop(members.shift_remove(name)),
            list => *list = json!([]),
        }
        let replaced =
            [json!(null), json!(1.5), json!(true), json!("text"), json!([[]]), json!({ "new": {} })].map(
                |value| {
                    let mut payload = full_payload();
                    *payload.pointer_mut(&pointer).unwrap() = value;
                    payload
                },
            );
        let identifies_event = ["/event", "/agentId", "/conversationId", "/deliveryId"].contains(&&*pointer);
        // These objects mean nothing without their id.
        let identifies_parent =
            pointer == "/subscriber/subscriberId" || pointer.ends_with("/replyTo/messageId");
        let affected =
            if identifies_parent { parent } else { &pointer.replace("/action/id", "/action/actionId") };
        for payload in replaced.into_iter().chain([dropped]) {
            if identifies_event {
                assert_eq!(parse(&payload).is_ok(), payload[name].is_string(), "{pointer}");
                continue;
            }
            let read = parse(&payload).unwrap_or_else(|problem| panic!("{pointer}: {problem}"));
            assert!(read["conversation"]["metadata"].is_object(), "{pointer}");
            for other in pointers(&whole, "") {
                let is_apart = !other.starts_with(affected) && !affected.starts_with(&other);
                assert!(
                    !is_apart || read.pointer(&other) == whole.pointer(&other),
                    "{pointer} changed {other}"
                );
            }
        }
    }
}

#[tokio::test]
async fn a_turn_runs_with_nothing_but_its_ids_and_with_values_that_are_new() {
    let rig = Rig::start(echo()).await;
    let mut bare = message("bare");
    let needed = ["event", "agentId", "conversationId", "deliveryId", "eventsUrl"];
    bare.as_object_mut().unwrap().retain(|name, _| needed.contains(&name.as_str()));
    rig.deliver(bare).await;
    let mut novel = changed(message("new"), json!({ "platform": "pager", "version": 2, "novelty": [1] }));
    novel["message"]["author"] = json!({ "isBot": "unknown" });
    rig.deliver(novel).await;
    assert_eq!(rig.drain().await, ["You said ", "You said new"]);
}

#[tokio::test]
async fn half_of_a_surrogate_pair_does_not_lose_the_message() {
    let rig = Rig::start(echo()).await;
    rig.deliver(message("TEXT").to_string().replace("TEXT", r"\ud83d\ude00 \\ud83d \ude00 \ud83d")).await;
    assert_eq!(rig.drain().await, ["You said 😀 \\ud83d \u{fffd} \u{fffd}"]);
}
