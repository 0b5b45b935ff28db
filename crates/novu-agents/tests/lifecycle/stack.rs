//! A host's thread with a small stack.

use novu_agents::host::{limits, with_stack};
use novu_agents::validate_reply;
use serde_json::json;

use crate::support::request;

#[test]
fn the_deepest_valid_card_is_checked_on_a_32_kb_stack() {
    // A section takes two levels, and the request around it takes the rest.
    let sections = 1..limits::JSON_DEPTH / 2 - 3;
    let text = json!({ "type": "text", "content": "Deep" });
    let child = sections.fold(text, |child, _| json!({ "type": "section", "children": [child] }));
    let request = request(json!({ "reply": { "card": { "type": "card", "children": [child] } } }));
    let thread = std::thread::Builder::new().stack_size(32 * 1024);
    let check = thread.spawn(|| with_stack(|| validate_reply(request))).unwrap();
    assert_eq!(check.join().unwrap(), []);
}
