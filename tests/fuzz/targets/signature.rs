//! No header forges a signature, no body escapes its own, and no delivery makes the parser panic.

#![no_main]

use novu_agents_protocol::delivery::Received;
use novu_agents_protocol::signature::{sign, verify};

const NOW: u64 = 1_767_225_600_000;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (header, body) = text.split_once('\n').unwrap_or((text, ""));
    // The fuzzer can read a comparison's operands, so it must not be able to learn a fixed digest.
    assert!(verify(text, Some(header), body.as_bytes(), Some(NOW)).is_err());
    let genuine = format!("{},{header}", sign("key", NOW, body.as_bytes()));
    assert_eq!(verify("key", Some(&genuine), body.as_bytes(), Some(NOW)), Ok(()));

    if let Ok(Received { payload, .. }) = Received::parse(body) {
        let _ = (payload.llm_messages(), payload.tool_decision(), payload.conversation_ref());
    }
});
