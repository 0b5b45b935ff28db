//! The transcript and the credentials of web chat.

use std::time::Instant;

use novu_agents_protocol::chat::{EventPage, Transcript, mint};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::seeded;

const CONVERSATION: &str = "conv_aaaaaaaaaaaa";

fn transcript() -> Transcript {
    Transcript::new("support-bot", Some(CONVERSATION))
}

fn page(json: &Value) -> EventPage {
    serde_json::from_value(json.clone()).unwrap()
}

#[test]
fn the_conformance_cases_pass() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance/chat");
    let files = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert!(files.len() >= 12);
    for file in files {
        let case: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let mut transcript = transcript();
        for step in case["steps"].as_array().unwrap() {
            let mut walk = transcript.start_catch_up();
            match step["op"].as_str().unwrap() {
                "live" => step["envelopes"].as_array().unwrap().iter().for_each(|live| {
                    transcript.apply_live(live);
                }),
                "load" => assert_eq!(transcript.catch_up(&mut walk, page(&step["page"])), None),
                "older" => {
                    let cursor = transcript.older_cursor().unwrap().to_owned();
                    transcript.walk_older(&mut transcript.start_older(), &cursor, page(&step["page"]));
                }
                _ => {
                    let mut pages = step["pages"].as_array().unwrap().iter();
                    let last = pages.position(|next| transcript.catch_up(&mut walk, page(next)).is_none());
                    assert_eq!(step["pagesRead"], last.unwrap() + 1);
                }
            }
            let mut snapshot = json!(transcript.snapshot());
            snapshot
                .as_object_mut()
                .unwrap()
                .retain(|name, _| name != "connection" && name != "conversationId");
            assert_eq!(snapshot, step["expected"], "{file:?}");
        }
    }
}

const TYPES: [&str; 16] = [
    "run-start",
    "message",
    "message-start",
    "message-delta",
    "custom",
    "tool-approval-request",
    "tool-approval-response",
    "tool-use-done",
    "tool-use-result",
    "mcp-connection-request",
    "mcp-connection-result",
    "channel.edit",
    "run-finish",
    "run-error",
    "resolve",
    "channel.delete",
];

/// An envelope with every member that any of the types needs.
fn envelope(sequence: usize, kind: usize, id: usize) -> Value {
    let (text, call) = (format!("text {sequence}"), format!("call{}", id / 2));
    let (role, decision) = if id % 4 == 3 { ("user", "denied") } else { ("assistant", "approved") };
    json!({
        "version": 1, "conversationId": "1", "conversationIdentifier": CONVERSATION, "agentId": "support-bot",
        "runId": "history", "turnId": "t", "sequence": sequence, "timestamp": text,
        "event": {
            "type": TYPES[kind], "messageId": format!("m{id}"), "role": role, "content": { "markdown": text },
            "delta": text, "name": text, "message": text, "approvalId": call, "toolUseId": call,
            "actionId": call, "authorizeUrl": text, "decision": decision, "status": "connected",
        },
    })
}

proptest! {
    #![proptest_config(seeded(6, 400))]

    #[test]
    fn duplicating_and_reordering_events_ends_in_the_same_transcript(
        events in prop::collection::vec((0..TYPES.len(), 0..4usize, prop::collection::vec(any::<u16>(), 1..3)), 1..40),
    ) {
        let (mut in_order, mut shuffled, mut arrivals) = (transcript(), transcript(), Vec::new());
        for (index, (kind, id, times)) in events.into_iter().enumerate() {
            let envelope = envelope(index + 1, kind, id);
            prop_assert!(in_order.apply_live(&envelope));
            arrivals.extend(times.into_iter().map(|time| (time, envelope.clone())));
        }
        arrivals.sort_by_key(|(time, _)| *time);
        for (time, envelope) in arrivals {
            shuffled.apply_live(&envelope);
            if time % 4 != 0 {
                shuffled.snapshot();
            }
        }
        prop_assert_eq!(shuffled.snapshot(), in_order.snapshot());
    }
}

fn stored(sequence: u64, event: Value) -> Value {
    let mut stored = envelope(0, 0, 0);
    (stored["sequence"], stored["event"]) = (sequence.into(), event);
    stored
}

fn said(sequence: u64, role: &str, id: &str, text: &str) -> Value {
    stored(sequence, json!({"type": "message", "role": role, "messageId": id, "content": {"markdown": text}}))
}

fn ids(transcript: &mut Transcript) -> Vec<String> {
    transcript.snapshot().messages.iter().map(|message| message.id.clone()).collect()
}

fn parts_after(events: Value) -> Value {
    let mut transcript = transcript();
    for (sequence, event) in (1..).zip(events.as_array().unwrap()) {
        assert!(transcript.apply_live(&stored(sequence, event.clone())), "{event}");
    }
    json!(transcript.snapshot().messages)[0]["parts"].clone()
}

#[test]
fn a_message_keeps_what_can_be_read_of_it() {
    let text = json!({"type": "text", "text": "Hi", "state": "done"});
    let card = json!({"type": "card", "children": []});
    let shown_card = json!({"type": "card", "card": card, "sourceMessageId": "m"});
    let file = json!({"type": "file", "name": "a.png", "mediaType": "image/png"});
    for (content, expected) in [
        (json!({"markdown": "Hi", "card": 7, "later": true}), json!([text, file])),
        (json!({"markdown": "Hi", "card": card}), json!([text, shown_card, file])),
        (json!({"markdown": 7, "card": card}), json!([shown_card, file])),
        (json!({"hologram": 1}), json!([{"hologram": 1}, file])),
        (json!({}), json!([file])),
        (Value::Null, json!([file])),
    ] {
        let message = json!({
            "type": "message", "messageId": "m", "role": "assistant", "content": content, "streamed": "yes",
            "quoteReply": 7, "files": [null, "b.png", {"filename": "a.png", "mimeType": "image/png", "url": 7}],
        });
        assert_eq!(parts_after(json!([message])), expected);
    }
}

#[test]
fn an_event_needs_only_what_identifies_it() {
    let output = json!([{"type": "text", "text": "Paid", "own": 1}, 7]);
    let parts = parts_after(json!([
        {"type": "thinking-delta", "thinkingId": "k"},
        {"type": "tool-use-done", "toolUseId": "t", "toolName": null, "source": "mcp"},
        {"type": "tool-use-result", "toolUseId": "t", "content": output, "isError": "no"},
        {"type": "custom", "name": "ping"},
        {"type": "mcp-connection-request", "actionId": "c", "authorizeUrl": "u", "displayName": 7},
        {"type": "mcp-connection-result", "actionId": "c", "status": "expired"},
        {"type": "tool-approval-request", "approvalId": "a", "denyActionId": "no", "ttlSeconds": "1", "to": 7},
        {"type": "run-finish", "usage": "none", "approvals": 7},
    ]));
    let expected = json!([
        {"type": "thinking", "thinkingId": "k", "text": "", "state": "done"},
        {"type": "tool", "toolUseId": "t", "toolName": "", "state": "output-available", "output": output},
        {"type": "data", "name": "ping", "data": null},
        {"type": "mcp-connection", "actionId": "c", "mcpId": "", "displayName": "", "authorizeUrl": "u", "state": "expired"},
        {"type": "approval", "approvalId": "a", "toolUseId": "", "toolName": "", "state": "pending", "denyActionId": "no"},
    ]);
    assert_eq!(parts, expected);
}

#[test]
fn a_new_type_of_event_takes_its_sequence_and_a_malformed_one_leaves_it_free() {
    let mut transcript = transcript();
    assert!(transcript.apply_live(&stored(1, json!({"type": "hologram"}))));
    for malformed in [json!({"type": "message", "role": "assistant"}), json!({"type": 7}), Value::Null] {
        assert!(!transcript.apply_live(&stored(2, malformed)));
    }
    assert_eq!(transcript.latest_sequence(), 1);
    assert!(transcript.apply_live(&said(2, "assistant", "sound", "Hi")));
    assert_eq!(ids(&mut transcript), ["sound"]);
}

#[test]
fn a_page_that_beats_the_receipt_shows_no_message_twice_and_hides_no_failed_one() {
    let mut transcript = transcript();
    for id in ["failed", "sending"] {
        transcript.add_outgoing(id, "Yes", String::new());
        transcript.set_in_doubt(id, true);
    }
    transcript.apply_live(&said(1, "user", "novus", "Yes"));
    assert_eq!(ids(&mut transcript).len(), 2);
    transcript.confirm_outgoing("sending", "novus");
    assert_eq!(ids(&mut transcript), ["novus", "failed"]);
    assert_eq!((transcript.stored_at("failed"), transcript.stored_at("sending")), (None, Some(1)));
}

#[test]
fn a_message_on_its_way_stays_after_the_one_that_was_written_before_it() {
    let mut transcript = transcript();
    for id in ["one", "two"] {
        transcript.add_outgoing(id, id, String::new());
    }
    transcript.apply_live(&said(1, "user", "one", "one"));
    assert_eq!(ids(&mut transcript), ["one", "two"]);
}

#[test]
fn an_approval_of_release_3_19_outlives_an_edit_and_keeps_its_first_decision() {
    let mut transcript = transcript();
    let decision =
        |decision| json!({"type": "tool-approval-response", "approvalId": "a", "decision": decision});
    for envelope in [
        said(1, "assistant", "stream", "Let me"),
        stored(
            2,
            json!({"type": "tool-approval-request", "approvalId": "a", "toolUseId": "t", "toolName": "pay"}),
        ),
        stored(
            3,
            json!({"type": "channel.edit", "messageId": "stream", "content": {"markdown": "Let me ask"}}),
        ),
    ] {
        transcript.apply_live(&envelope);
    }
    assert_eq!(transcript.snapshot().pending_actions.len(), 1);
    transcript.apply_live(&stored(4, decision("denied")));
    transcript.apply_live(&stored(5, decision("approved")));
    assert_eq!(json!(transcript.snapshot().messages)[1]["parts"][0]["state"], "denied");
}

#[test]
fn loading_older_messages_reads_past_a_page_of_edits() {
    let mut transcript = transcript();
    let edit =
        stored(2, json!({"type": "channel.edit", "messageId": "old", "content": {"markdown": "Whole"}}));
    let newest = page(&json!({"events": [said(3, "user", "new", "Thanks")], "olderCursor": "b"}));
    assert_eq!(transcript.catch_up(&mut transcript.start_catch_up(), newest), None);
    let mut walk = transcript.start_older();
    let next = transcript.walk_older(&mut walk, "b", page(&json!({"events": [edit], "olderCursor": "a"})));
    assert_eq!(next.as_deref(), Some("a"));
    let oldest = page(&json!({"events": [said(1, "assistant", "old", "Wh")]}));
    assert_eq!(transcript.walk_older(&mut walk, "a", oldest), None);
    assert_eq!(ids(&mut transcript), ["old", "new"]);
}

#[test]
fn snapshots_share_the_messages_that_did_not_change() {
    let mut transcript = transcript();
    transcript.apply_live(&envelope(1, 1, 0));
    let before = transcript.snapshot();
    transcript.apply_live(&envelope(2, 1, 1));
    let after = transcript.snapshot();
    assert_eq!((before.messages.len(), after.messages.len()), (1, 2));
    assert!(std::ptr::eq(before.messages.last().unwrap(), after.messages.iter().next().unwrap()));
}

#[test]
#[ignore = "a measurement: run it with --ignored --nocapture"]
fn the_cost_of_a_snapshot_after_every_event() {
    for (count, backwards) in [(10_000, false), (100_000, false), (10_000, true), (100_000, true)] {
        let (mut transcript, mut spent, mut held) = (transcript(), std::time::Duration::ZERO, None);
        for index in 0..count {
            let index = if backwards { count - 1 - index } else { index };
            let envelope = envelope(index + 1, [0, 2, 3, 3, 3, 5, 6, 11, 4, 12][index % 10], index / 10 * 4);
            let started = Instant::now();
            transcript.apply_live(&envelope);
            held = Some(transcript.snapshot());
            spent += started.elapsed();
        }
        assert_eq!(held.unwrap().messages.len(), count / 10);
        println!("{count} events, backwards {backwards}: {spent:?}");
    }
}

#[test]
fn credentials_hold_the_hashes_that_novu_expects() {
    let context = json!({ "tenant": { "id": "acme" }, "app": "ios" });
    let minted = mint("test-secret", "support-bot", "user-1", Some(context)).unwrap();
    assert!(!format!("{minted:?}").contains("ccf8a00a"));
    assert_eq!(
        [minted.subscriber_hash, minted.agent_hash, minted.context_hash].map(Option::unwrap),
        [
            "ccf8a00adca01386e1715f69853f22dc297c8785baa0b98b56f411cdb68ffe65",
            "96f8e64eb9d17a4d7786f3266020db99c0811dc1489e1f0c26f1e1ee7111534b",
            "2a8bfd7b4f2a14eabf0aaf0f7da6449369ccaedeb60a9165759083ed54bb5d6f",
        ]
    );
    let fraction = json!({ "tenant": { "id": "acme", "data": { "share": 0.5 } } });
    assert_eq!(mint("k", "a", "s", Some(fraction)).unwrap_err()[0].path, "$.context.tenant.data.share");
}
