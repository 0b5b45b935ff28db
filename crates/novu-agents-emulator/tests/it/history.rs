//! The history in a delivery. What is expected of release 3.19 is what that release delivered.

use novu_agents_emulator::Emulator;
use serde_json::{Value, json};

use crate::bridge::{bridged, payload, rows};
use crate::support::{Novu, edit, message, release_3_19, signal};

fn with_file(id: &str, data: &str) -> Value {
    let mut event = message(id, "Here it is.");
    event["files"] =
        json!([{"fileId": "code.txt", "name": "code.txt", "mediaType": "text/plain", "data": data}]);
    event
}

/// The history of the user's next message, without that message.
fn next_history(novu: &Novu) -> Vec<Value> {
    let mut rows = rows(&payload(novu.emulator.user_in(&novu.conversation_id).say("history")));
    let last = rows.pop().unwrap();
    assert_eq!(
        last,
        json!({"role": "subscriber", "type": "message", "content": "history", "senderName": "Alex Rivera"})
    );
    rows
}

fn agent_row(kind: &str, content: &str) -> Value {
    json!({"role": "agent", "type": kind, "content": content, "senderName": "helpdesk"})
}

fn signal_row(content: &str, data: Value) -> Value {
    json!({"role": "system", "type": "signal", "content": content, "signalData": data})
}

#[tokio::test]
async fn edits_and_deletions_are_rows_on_3_19_and_applied_later() {
    let events = [
        message("a", "First draft"),
        edit("a", json!({"markdown": "Final **text**"})),
        message("b", "Oops"),
        json!({"type": "channel.delete", "messageId": "b"}),
    ];
    let (old, _bridge) = bridged(release_3_19()).await;
    old.ingest(&events).await;
    assert_eq!(
        next_history(&old),
        [
            agent_row("message", "First draft"),
            agent_row("edit", "Final **text**"),
            agent_row("message", "Oops"),
            agent_row("delete", "")
        ]
    );
    let (later, _bridge) = bridged(Emulator::builder()).await;
    later.ingest(&events).await;
    assert_eq!(
        next_history(&later),
        [json!({"role": "agent", "type": "message", "content": "Final **text**"})]
    );
}

#[tokio::test]
async fn a_long_stream_leaves_only_edits_and_a_user_can_write_between_them() {
    let (novu, _bridge) = bridged(release_3_19()).await;
    let edits: Vec<_> =
        (1..=60).map(|number| edit("a", json!({"markdown": format!("word{number}")}))).collect();
    novu.ingest(&[message("a", "word0")]).await;
    novu.ingest(&edits[..58]).await;
    novu.emulator.user().say("Wait").unwrap();
    novu.ingest(&edits[58..]).await;
    let history = next_history(&novu);
    assert_eq!((history.len(), &history[0]), (49, &agent_row("edit", "word13")));
    let last: Vec<_> = history[45..].iter().map(|row| &row["content"]).collect();
    assert_eq!(last, ["word58", "Wait", "word59", "word60"]);
}

#[tokio::test]
async fn a_cards_content_is_its_bodys_text() {
    let (novu, _bridge) = bridged(release_3_19()).await;
    let card =
        json!({"type": "card", "title": "Edited", "children": [{"type": "text", "content": "Now a card"}]});
    let posted = json!({"type": "message", "role": "assistant", "messageId": "a", "content": {"card": card}});
    novu.ingest(&[posted, edit("a", json!({"card": card}))]).await;
    let expected = ["message", "edit"].map(|kind| {
        json!({"role": "agent", "type": kind, "content": "Now a card", "richContent": {"card": card}, "senderName": "helpdesk"})
    });
    assert_eq!(next_history(&novu), expected);
}

#[tokio::test]
async fn an_inline_file_stays_in_the_history_even_where_whatsapp_dropped_it() {
    for (platform, shown) in [("slack", 1), ("whatsapp", 0)] {
        let novu = Novu::with_on(release_3_19(), platform).await;
        assert_eq!(novu.ingest(&[with_file("a", "NDcxMQ==")]).await.status, 200);
        assert_eq!(
            (novu.conversation().messages[0].files.len(), novu.conversation().dropped.len()),
            (shown, 1 - shown)
        );
        let file = json!({"filename": "code.txt", "mimeType": "text/plain", "data": "NDcxMQ==", "url": null});
        assert_eq!(
            next_history(&novu)[0]["richContent"],
            json!({"markdown": "Here it is.", "files": [file]})
        );
    }
}

#[tokio::test]
async fn three_large_files_make_a_delivery_of_18_9_mb() {
    let (novu, mut bridge) = bridged(release_3_19()).await;
    for id in ["a", "b", "c"] {
        assert_eq!(novu.ingest(&[with_file(id, &"eHh4".repeat(1_572_864))]).await.status, 200);
    }
    novu.emulator.user().say("thanks").unwrap();
    let bytes = bridge.request().await.body().len();
    assert!((18_850_000..18_950_000).contains(&bytes), "{bytes}");
}

#[tokio::test]
async fn the_later_server_cuts_the_history_to_512_kib() {
    let (novu, _bridge) = bridged(Emulator::builder()).await;
    let data = "eHh4".repeat(75_000);
    novu.ingest(&[with_file("a", &data), message("b", "Between"), with_file("c", &data)]).await;
    let history = next_history(&novu);
    assert_eq!((history.len(), &history[0]["content"]), (2, &json!("Between")));
    assert!(history[1]["richContent"]["files"][0]["data"] == data);

    let long = "x".repeat(600_000);
    assert_eq!(rows(&payload(novu.emulator.user().say(&long))).len(), 1);
}

#[tokio::test]
async fn each_command_that_changes_metadata_is_one_row_with_the_whole_map() {
    let (novu, _bridge) = bridged(release_3_19()).await;
    let set =
        |key: &str, value: Value| json!({"type": "metadata", "action": "set", "key": key, "value": value});
    let delete = json!({"type": "metadata", "action": "delete", "key": "gone"});
    novu.reply(json!({"signals": [set("parcel", json!(88)), set("gone", json!("x")), delete]})).await;
    novu.ingest(&[signal(json!({"type": "metadata", "action": "clear"}))]).await;
    assert_eq!(
        next_history(&novu),
        [
            signal_row(
                "Metadata updated: parcel, gone, -gone",
                json!({"type": "metadata", "payload": {"parcel": 88}})
            ),
            signal_row("Metadata updated: (cleared)", json!({"type": "metadata"})),
        ]
    );
}

#[tokio::test]
async fn a_tool_call_takes_one_row_with_a_plan_card_and_two_without() {
    let start = json!({"toolUseId": "call_t", "toolName": "find_parcel", "status": "in_progress"});
    let done =
        json!({"toolUseId": "call_t", "toolName": "find_parcel", "status": "in_progress", "details": "88"});
    for (platform, payloads) in [("slack", vec![&done]), ("whatsapp", vec![&start, &done])] {
        let novu = Novu::with_on(release_3_19(), platform).await;
        novu.ingest(&[
            json!({"type": "tool-use-start", "toolUseId": "call_t", "toolName": "find_parcel"}),
            json!({"type": "tool-use-done", "toolUseId": "call_t", "toolName": "find_parcel", "input": {"parcel": 88}}),
            json!({"type": "tool-use-result", "toolUseId": "call_t", "content": [{"type": "json", "value": {"where": "depot"}}]}),
        ])
        .await;
        let row = |payload| {
            signal_row("Tool: find_parcel (in_progress)", json!({"type": "tool-use", "payload": payload}))
        };
        let mut expected: Vec<_> = payloads.into_iter().map(row).collect();
        expected.push(json!({
            "role": "agent", "type": "tool_result", "content": "Tool result: call_t",
            "toolData": {"toolCallId": "call_t", "output": {"where": "depot"}},
        }));
        assert_eq!(next_history(&novu), expected);
    }
}

#[tokio::test]
async fn a_row_loses_its_empty_objects_and_the_metadata_itself_does_not() {
    let (novu, _bridge) = bridged(release_3_19()).await;
    let nested = json!({"a": [1, null], "empty": {}});
    novu.ingest(&[signal(json!({"type": "metadata", "action": "set", "key": "nested", "value": nested}))])
        .await;
    let delivered = payload(novu.emulator.user().say("clear"));
    assert_eq!(delivered["history"][0]["signalData"]["payload"], json!({"nested": {"a": [1, null]}}));
    assert_eq!(delivered["conversation"]["metadata"]["nested"], nested);
}
