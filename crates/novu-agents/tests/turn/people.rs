//! Approvals and human requests, in both states of Novu's human-interaction flag.

use std::time::Duration;

use novu_agents::{Card, CardButton, Question, ToolApprovalCard, ToolCall};
use novu_agents_emulator::Fault;
use serde_json::{Value, json};

use crate::rig::Rig;

async fn with_flag(is_on: bool) -> Rig {
    let rig = Rig::on("slack").await;
    rig.novu.switch(|switches| switches.human_interactions = is_on);
    rig
}

fn refund() -> ToolCall {
    ToolCall::new("call-1", "refund").with_input(json!({ "euros": 12 }))
}

fn titles(rig: &Rig) -> Vec<Value> {
    rig.seen().messages.into_iter().map(|message| message.card.unwrap()["title"].take()).collect()
}

#[tokio::test]
async fn the_default_approval_is_one_card() {
    for is_on in [false, true] {
        let rig = with_flag(is_on).await;
        rig.turn(async |turn| turn.request_tool_approval(refund(), None).await).await.unwrap();
        assert_eq!(titles(&rig), ["Tool approval required"]);
    }
}

#[tokio::test]
async fn a_customised_approval_arrives_customised_and_with_the_flag_on_after_novus_own() {
    for (is_on, expected) in [(false, &["Refund?"][..]), (true, &["Tool approval required", "Refund?"])] {
        let rig = with_flag(is_on).await;
        let wording =
            ToolApprovalCard::new().with_title("Refund?").with_subtitle("Order 88").with_body("12 euros");
        let wording =
            wording.with_approve_label("Pay").with_deny_label("Keep").with_icon("https://example.com/i.png");
        rig.turn(async |turn| turn.request_tool_approval(refund(), Some(wording.into())).await)
            .await
            .unwrap();
        assert_eq!(titles(&rig), expected);
        let card = json!({
            "type": "card", "title": "Refund?", "subtitle": "Order 88", "imageUrl": "https://example.com/i.png",
            "children": [{ "type": "text", "content": "12 euros" }, { "type": "actions", "children": [
                { "type": "button", "id": "tool-approval:approve:call-1", "label": "Pay", "style": "primary" },
                { "type": "button", "id": "tool-approval:deny:call-1", "label": "Keep" },
            ] }],
        });
        assert_eq!(rig.seen().messages.pop().unwrap().card, Some(card));
    }
}

#[tokio::test]
async fn a_whole_card_is_posted_only_if_its_request_was_recorded() {
    let rig = with_flag(false).await;
    rig.novu.inject(Fault::DropRequest);
    let card = Card::titled("Mine").actions([CardButton::new("tool-approval:approve:call-1", "Yes")]);
    rig.turn(async |turn| {
        turn.request_tool_approval(refund(), Some(card.clone().into())).await.unwrap_err();
        turn.request_tool_approval(refund(), Some(card.into())).await
    })
    .await
    .unwrap();
    assert_eq!(rig.batches(), ["tool-approval-request", "tool-approval-request", "message"]);
    assert_eq!(titles(&rig), ["Mine"]);
}

#[tokio::test]
async fn human_requests_carry_both_shapes_and_arrive_only_with_the_flag_on() {
    for is_on in [false, true] {
        let rig = with_flag(is_on).await;
        let ids = rig.turn(async |turn| {
            let question = Question::new("Why?").with_sender("Depot").with_ttl(Duration::from_secs(90));
            Ok([
                turn.ask(question.with_to(vec![" ann ".to_owned(), "ann".into(), "bo".into()]))?,
                turn.ask_approval("Go on?")?,
                turn.ask_choice("Which?", ["A", "B"])?,
                turn.tell("Done")?,
            ])
        });
        let ids = ids.await.unwrap();
        assert_eq!(rig.batches(), ["human"; 4]);
        let ask = json!({
            "type": "human", "kind": "ask", "requestId": ids[0], "card": { "title": "Why?" }, "prompt": "Why?",
            "from": "Depot", "ttlSeconds": 90, "to": ["ann", "bo"],
        });
        assert_eq!(rig.events()[0]["signal"], ask);
        let seen = rig.seen();
        let delivered: Vec<_> =
            seen.human_requests.iter().map(|asked| (&asked.request_id, &*asked.kind)).collect();
        let all: Vec<_> = ids.iter().zip(["ask", "approve", "choose", "tell"]).collect();
        assert_eq!((delivered, seen.dropped.len()), if is_on { (all, 0) } else { (vec![], 4) });
    }
}
