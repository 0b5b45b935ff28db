//! No events make the transcript panic, and neither their order nor their repeats change it.

#![no_main]

use novu_agents_protocol::chat::Transcript;
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A line is an event. Its envelope is made here, since the fuzzer would rarely find a valid one.
    let events = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let envelopes: Vec<_> = (1..).zip(events).map(|(sequence, event)| envelope(sequence, event)).collect();

    let mut in_order = Transcript::new("agent", Some("conv"));
    for envelope in &envelopes {
        in_order.apply_live(envelope);
    }
    let mut backwards = Transcript::new("agent", Some("conv"));
    for envelope in envelopes.iter().rev().chain(&envelopes) {
        backwards.apply_live(envelope);
        backwards.snapshot();
    }
    assert_eq!(backwards.snapshot(), in_order.snapshot());
});

fn envelope(sequence: u64, event: Value) -> Value {
    json!({
        "version": 1,
        "agentId": "agent",
        "conversationId": "id",
        "conversationIdentifier": "conv",
        "turnId": "turn",
        "runId": event["run"].as_str().unwrap_or("run"),
        "sequence": sequence,
        "timestamp": "2026-01-01T00:00:00.000Z",
        "event": event,
    })
}
