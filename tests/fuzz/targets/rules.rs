//! The rules never panic, and what they pass they pass again unchanged.

#![no_main]

use novu_agents_protocol::effect::{self, Draft, Effect};
use novu_agents_protocol::rules::{check_reply, parse_json};
use novu_agents_protocol::types::{HumanKind, ToolCall};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(request) = parse_json(text) else { return };
    if let Ok((sent, _)) = check_reply(request.clone()) {
        let (again, _) = check_reply(parse_json(sent.as_str()).unwrap()).unwrap();
        assert_eq!(again.as_str(), sent.as_str());
    }

    // A turn's verbs decode the same parts into their types, once the rules have passed them.
    let (reply, signal) = (&request["reply"], &request["signals"][0]);
    let _ = Draft::check(reply.clone(), Value::Null, None);
    let _ = effect::approval_card(&ToolCall::new("id", "name"), reply["toolApprovalCard"].clone(), false);
    let _ = Effect::tool_result(request["toolResults"][0].clone());
    let _ = Effect::signal(signal.clone());
    if signal.is_object() {
        let mut question = signal.clone();
        question["prompt"] = signal["card"].clone();
        let _ = Effect::human(HumanKind::CHOOSE, question);
    }
});
