//! Each typed request against the JSON that Novu documents for it.

use std::fmt::Debug;

use novu_agents_protocol::types::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::{CONVERSATION, broken, request, sent, spec_errors};

fn wire(action: impl Into<ReplyAction>) -> Value {
    ReplyRequest::new(CONVERSATION, "slack", action).into()
}

#[track_caller]
fn assert_wire(action: impl Into<ReplyAction>, actions: Value) {
    let (wire, expected) = (wire(action), request(actions));
    assert_eq!(wire, expected);
    assert_eq!(spec_errors(&wire), [""; 0]);
    assert_eq!(sent(wire), expected);
}

#[track_caller]
fn assert_both_ways<T: Serialize + DeserializeOwned + PartialEq + Debug>(typed: &T, json: &Value) {
    assert_eq!(&json!(typed), json);
    assert_eq!(&T::deserialize(json).unwrap(), typed);
}

#[track_caller]
fn assert_signal(signal: impl Into<Signal>, json: Value) {
    let signal = signal.into();
    assert_both_ways(&signal, &json);
    assert_wire(Reply::default().with_signal(signal), json!({ "signals": [json] }));
}

#[track_caller]
fn assert_element(element: impl Into<CardElement>, json: Value) {
    let (card, json) = (Card::new([element]), json!({ "type": "card", "children": [json] }));
    assert_both_ways(&card, &json);
    assert_wire(Reply::new(card), json!({ "reply": { "card": json } }));
}

#[track_caller]
fn assert_control(control: impl Into<CardControl>, json: Value) {
    assert_element(CardActions::new([control]), json!({ "type": "actions", "children": [json] }));
}

#[test]
fn a_message_goes_out_with_its_files_and_effects() {
    let result = ToolResult::new("c").with_tool_name("n").with_output(json!([null])).with_preview("p");
    let reply = Reply::new("Hi")
        .with_file(OutgoingFile::from_bytes("a.pdf", b"a").unwrap())
        .with_file(OutgoingFile::from_url("b", "https://example.com/b").with_mime_type("image/png"))
        .with_tool_result(result)
        .with_reaction("1", "eyes")
        .with_deletion("2")
        .with_resolve(Resolve::new().with_summary("Done"));
    let expected = json!({
        "reply": { "markdown": "Hi", "files": [
            { "filename": "a.pdf", "mimeType": "application/pdf", "data": "YQ==" },
            { "filename": "b", "mimeType": "image/png", "url": "https://example.com/b" },
        ] },
        "toolResults": [{ "toolCallId": "c", "toolName": "n", "output": [null], "preview": "p" }],
        "addReactions": [{ "messageId": "1", "emojiName": "eyes" }],
        "deleteMessages": [{ "messageId": "2" }],
        "resolve": { "summary": "Done" },
    });
    assert_wire(reply, expected);
}

#[test]
fn typing_resolve_and_error_go_out_alone() {
    let typing = |typing| Reply::default().with_typing(typing);
    assert_wire(typing(Typing::Start), json!({ "typing": {} }));
    assert_wire(typing(Typing::Status("Busy".into())), json!({ "typing": { "status": "Busy" } }));
    assert_wire(typing(Typing::Stop), json!({ "typing": "stop" }));
    assert_wire(Reply::default().with_resolve(Resolve::new()), json!({ "resolve": {} }));
    assert_wire(ReplyAction::Error, json!({ "error": true }));
}

#[test]
fn an_edit_goes_out_with_its_files_and_typing() {
    let edit =
        Edit::new("1", "New").with_file(OutgoingFile::new("a").with_data("YQ")).with_typing(Typing::Stop);
    let content = json!({ "markdown": "New", "files": [{ "filename": "a", "data": "YQ" }] });
    assert_wire(edit, json!({ "edit": { "messageId": "1", "content": content }, "typing": "stop" }));
}

#[test]
fn a_tool_approval_goes_out_with_every_member() {
    let card = ToolApprovalCard::new().with_title("t").with_subtitle("s").with_body("b").with_icon("i");
    let approval = ToolApprovalRequest::new("a", "c", "refund")
        .with_input(json!({ "euros": 12 }))
        .with_approve_action_id("yes")
        .with_deny_action_id("no")
        .with_mcp_server_name("shop")
        .with_to("ann")
        .with_from("bo")
        .with_ttl_seconds(90);
    let expected = json!({
        "reply": { "toolApprovalCard": {
            "type": "tool-approval-card", "title": "t", "subtitle": "s", "body": "b", "icon": "i",
            "approveLabel": "y", "denyLabel": "n",
        } },
        "toolApprovalRequest": {
            "approvalId": "a", "toolCallId": "c", "name": "refund", "input": { "euros": 12 },
            "approveActionId": "yes", "denyActionId": "no", "mcpServerName": "shop",
            "to": "ann", "from": "bo", "ttlSeconds": 90,
        },
    });
    let reply = Reply::new(card.with_approve_label("y").with_deny_label("n"));
    assert_wire(reply.with_tool_approval_request(approval), expected);
}

#[test]
fn metadata_signals_carry_their_tags() {
    assert_signal(
        SetMetadata::new("k", 0),
        json!({ "type": "metadata", "action": "set", "key": "k", "value": 0 }),
    );
    assert_signal(DeleteMetadata::new("k"), json!({ "type": "metadata", "action": "delete", "key": "k" }));
    assert_signal(ClearMetadata::new(), json!({ "type": "metadata", "action": "clear" }));
}

#[test]
fn a_trigger_takes_every_form_of_recipient() {
    let subscriber = SubscriberRecipient::new("bo")
        .with_first_name("f")
        .with_last_name("l")
        .with_email("e")
        .with_phone("p")
        .with_avatar("a")
        .with_locale("en")
        .with_timezone("UTC")
        .with_data(json!({ "tier": 1 }))
        .with_channels([json!({ "providerId": "slack" })]);
    let subscriber_json = json!({
        "subscriberId": "bo", "firstName": "f", "lastName": "l", "email": "e", "phone": "p", "avatar": "a",
        "locale": "en", "timezone": "UTC", "data": { "tier": 1 }, "channels": [{ "providerId": "slack" }],
    });
    let many: Vec<Recipient> =
        vec!["ann".into(), subscriber.clone().into(), TopicRecipient::new("ops").with_exclude(["cy"]).into()];
    let many_json =
        json!(["ann", subscriber_json, { "type": "Topic", "topicKey": "ops", "exclude": ["cy"] }]);
    for (to, json) in [
        (Recipients::from("ann"), json!("ann")),
        (subscriber.into(), subscriber_json),
        (many.into(), many_json),
    ] {
        let trigger = Trigger::new("w").with_to(to).with_payload(json!({ "n": 1 }));
        assert_signal(
            trigger,
            json!({ "type": "trigger", "workflowId": "w", "to": json, "payload": { "n": 1 } }),
        );
    }
}

#[test]
fn a_human_request_takes_every_kind_and_card() {
    let prompt = HumanPrompt::new("t").with_subtitle("s").with_body("b").with_icon("i");
    let prompt = prompt.with_approve_label("y").with_deny_label("n").with_extra_actions(["Later"]);
    let approve = HumanRequest::new(HumanKind::APPROVE, "1").with_card(prompt).with_action_identifier("x");
    assert_signal(
        approve.with_from("bo").with_ttl_seconds(60).with_to(vec!["ann".to_owned()]),
        json!({
            "type": "human", "kind": "approve", "requestId": "1", "actionIdentifier": "x", "from": "bo",
            "ttlSeconds": 60, "to": ["ann"],
            "card": {
                "title": "t", "subtitle": "s", "body": "b", "icon": "i",
                "approveLabel": "y", "denyLabel": "n", "extraActions": ["Later"],
            },
        }),
    );
    let choices =
        HumanPrompt::new("t").with_options([Choice::from("S"), IdentifiedChoice::new("m", "M").into()]);
    assert_signal(
        HumanRequest::new(HumanKind::CHOOSE, "1")
            .with_card(choices)
            .with_prompt("t")
            .with_options(["S", "M"]),
        json!({
            "type": "human", "kind": "choose", "requestId": "1", "prompt": "t", "options": ["S", "M"],
            "card": { "title": "t", "options": ["S", { "id": "m", "label": "M" }] },
        }),
    );
    for (kind, name) in [(HumanKind::ASK, "ask"), (HumanKind::TELL, "tell")] {
        let card = json!({ "type": "card", "title": "t", "children": [] });
        let json = json!({ "type": "human", "kind": name, "requestId": "1", "card": card });
        assert_signal(HumanRequest::new(kind, "1").with_card(Card::titled("t")), json);
    }
}

#[test]
fn every_card_element_has_its_wire_form() {
    for (style, name) in [(TextStyle::PLAIN, "plain"), (TextStyle::BOLD, "bold"), (TextStyle::MUTED, "muted")]
    {
        assert_element(
            CardText::new("t").with_style(style),
            json!({ "type": "text", "content": "t", "style": name }),
        );
    }
    assert_element(CardImage::new("u").with_alt("a"), json!({ "type": "image", "url": "u", "alt": "a" }));
    assert_element(CardLink::new("l", "u"), json!({ "type": "link", "label": "l", "url": "u" }));
    assert_element(CardButton::new("i", "l"), json!({ "type": "button", "id": "i", "label": "l" }));
    assert_element(
        CardSection::new([CardDivider::new()]),
        json!({ "type": "section", "children": [{ "type": "divider" }] }),
    );
    let align = [ColumnAlignment::LEFT, ColumnAlignment::CENTER, ColumnAlignment::RIGHT];
    assert_element(
        CardTable::new(["h"], [["c"]]).with_align(align),
        json!({ "type": "table", "headers": ["h"], "rows": [["c"]], "align": ["left", "center", "right"] }),
    );
    assert_element(CardTable::new([""; 0], [[""]; 0]), json!({ "type": "table", "headers": [], "rows": [] }));
}

#[test]
fn every_card_control_has_its_wire_form() {
    let button =
        CardButton::new("i", "l").with_style(ButtonStyle::DANGER).with_value("v").with_disabled(false);
    assert_control(
        button.with_action_type(ButtonActionType::MODAL).with_callback_url("u"),
        json!({
            "type": "button", "id": "i", "label": "l", "style": "danger", "value": "v", "disabled": false,
            "actionType": "modal", "callbackUrl": "u",
        }),
    );
    assert_control(
        CardLinkButton::new("l", "u").with_style(ButtonStyle::PRIMARY).with_id("i"),
        json!({ "type": "link-button", "label": "l", "url": "u", "style": "primary", "id": "i" }),
    );
    let options = [SelectOption::new("L", "v").with_description("d")];
    let options_json = json!([{ "label": "L", "value": "v", "description": "d" }]);
    assert_control(
        CardSelect::new("i", "l", options.clone())
            .with_initial_option("v")
            .with_optional(true)
            .with_placeholder("p"),
        json!({
            "type": "select", "id": "i", "label": "l", "options": options_json,
            "initialOption": "v", "optional": true, "placeholder": "p",
        }),
    );
    assert_control(
        CardRadioSelect::new("i", "l", options).with_initial_option("v").with_optional(false),
        json!({
            "type": "radio_select", "id": "i", "label": "l", "options": options_json,
            "initialOption": "v", "optional": false,
        }),
    );
}

#[test]
fn the_card_helpers_add_elements_from_the_top_down() {
    let card = Card::titled("t").with_subtitle("s").with_image_url("u").text("x").fields([("Due", "Friday")]);
    let expected = json!({ "type": "card", "title": "t", "subtitle": "s", "imageUrl": "u", "children": [
        { "type": "text", "content": "x" },
        { "type": "fields", "children": [{ "type": "field", "label": "Due", "value": "Friday" }] },
        { "type": "actions", "children": [{ "type": "button", "id": "i", "label": "l" }] },
    ] });
    assert_wire(
        Reply::new(card.actions([CardButton::new("i", "l")])),
        json!({ "reply": { "card": expected } }),
    );
}

#[test]
fn an_unknown_union_case_survives_decoding_and_encoding() {
    let new = json!({ "type": "chart", "points": [1, null] });
    assert_both_ways(&Signal::Unknown(new.clone()), &new);
    assert_both_ways(&CardElement::Unknown(new.clone()), &new);
    assert_both_ways(&CardControl::Unknown(new.clone()), &new);
    assert_both_ways(&HumanCard::Unknown(new.clone()), &new);
    assert_both_ways(&Recipients::Unknown(new.clone()), &new);
    assert_both_ways(&Recipient::Unknown(new.clone()), &new);
    assert_both_ways(&Choice::Unknown(new.clone()), &new);
    assert_both_ways(&Addressees::Unknown(new.clone()), &new);
    let action = json!({ "type": "metadata", "action": "add", "key": "k", "value": 1 });
    assert_both_ways(&Signal::Unknown(action.clone()), &action);
}

#[test]
fn an_unknown_case_that_has_the_members_of_an_untagged_one_survives_too() {
    let titled = json!({ "type": "form", "title": "t" });
    assert_both_ways(&HumanCard::Unknown(titled.clone()), &titled);
}

#[test]
fn an_unknown_set_value_survives_decoding_and_encoding() {
    let new = json!("new");
    assert_both_ways(&HumanKind::from("new"), &new);
    assert_both_ways(&TextStyle::from("new"), &new);
    assert_both_ways(&ButtonStyle::from("new"), &new);
    assert_both_ways(&ButtonActionType::from("new"), &new);
    assert_both_ways(&ColumnAlignment::from("new"), &new);
}

#[test]
fn what_the_types_cannot_forbid_the_rules_refuse() {
    assert_eq!(broken(wire(Reply::default())), ["no-action $"]);
    let files_only = Reply::default().with_file(OutgoingFile::from_url("a", "https://example.com/a"));
    assert_eq!(broken(wire(files_only)), ["content-exactly-one $.reply"]);
    let not_a_number = Reply::default().with_signal(SetMetadata::new("k", f64::NAN));
    assert_eq!(broken(wire(not_a_number)), ["metadata-value $.signals[0].value"]);
    let card = Card::new([CardText::new("t").with_style("new")]);
    assert_eq!(broken(wire(Reply::new(card))), ["card-element $.reply.card.children[0].style"]);
}
