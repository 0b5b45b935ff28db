//! Strategies for valid requests, for damage to them, and for any JSON at all.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::Union;
use serde_json::{Value, json};

use crate::support::{SPEC, request};

type Json = BoxedStrategy<Value>;

/// An object with these members, and any of those after the `;`.
macro_rules! object {
    ($($name:literal: $value:expr),* $(; $($optional:literal: $maybe:expr),*)?) => {{
        let members = vec![
            $($value.prop_map(|value| Some(($name, value))).boxed(),)*
            $($(proptest::option::of($maybe.prop_map(|value| ($optional, value))).boxed(),)*)?
        ];
        members.prop_map(|members| members.into_iter().flatten().collect::<Value>()).boxed()
    }};
}

fn one_of(values: Value) -> Json {
    select(values.as_array().unwrap().clone()).boxed()
}

fn tag(value: &str) -> Json {
    Just(json!(value)).boxed()
}

fn list(element: Json, size: std::ops::Range<usize>) -> Json {
    vec(element, size).prop_map(Value::from).boxed()
}

/// Never blank, and often with whitespace at an end, which must not be trimmed.
fn text() -> Json {
    vec(any::<char>(), 0..4).prop_map(|tail| json!(format!(" é{}", String::from_iter(tail)))).boxed()
}

/// Every member name in the spec, so that random objects get past the first check.
fn member_names() -> Vec<String> {
    let schemas = SPEC["components"]["schemas"].as_object().unwrap().values();
    schemas
        .filter_map(|schema| schema["properties"].as_object())
        .flat_map(|all| all.keys().cloned())
        .collect()
}

pub fn any_json() -> Json {
    let telling = json!([
        null,
        true,
        false,
        "",
        " ",
        "\u{feff}",
        0,
        -1,
        59,
        60.0,
        60.5,
        432_001,
        u64::MAX,
        [],
        {},
        "stop",
        "card",
        "metadata",
        "human",
        "trigger",
        "choose",
        "approve",
        "delete",
        "clear",
        "Topic",
        "button",
        "section",
    ]);
    let numbers = prop_oneof![any::<i64>().prop_map(Value::from), any::<f64>().prop_map(Value::from)];
    let names = member_names();
    prop_oneof![3 => one_of(telling), 1 => text(), 1 => numbers]
        .prop_recursive(4, 16, 4, move |inner| {
            let members = vec((select(names.clone()), inner.clone()), 0..4);
            prop_oneof![list(inner, 0..4), members.prop_map(Value::from_iter)]
        })
        .boxed()
}

fn card(title: Json) -> Json {
    let option = object!("label": text(), "value": text(); "description": text());
    let control = prop_oneof![
        object!("type": tag("button"), "id": text(), "label": text();
            "style": tag("danger"), "value": text(), "disabled": one_of(json!([true, false]))),
        object!("type": tag("link-button"), "label": text(), "url": text(); "id": text()),
        object!("type": one_of(json!(["select", "radio_select"])), "id": text(), "label": text(),
            "options": list(option, 0..3); "initialOption": text()),
    ];
    let field = object!("type": tag("field"), "label": text(), "value": text());
    let leaf = prop_oneof![
        object!("type": tag("text"), "content": text(); "style": tag("bold")),
        object!("type": tag("image"), "url": text(); "alt": text()),
        object!("type": tag("divider")),
        object!("type": tag("link"), "label": text(), "url": text()),
        object!("type": tag("fields"), "children": list(field, 0..3)),
        object!("type": tag("table"), "headers": list(text(), 0..3), "rows": list(list(text(), 0..3), 0..3);
            "align": list(tag("left"), 0..3)),
        object!("type": tag("actions"), "children": list(control.boxed(), 0..3)),
    ];
    let element =
        leaf.prop_recursive(2, 6, 2, |inner| object!("type": tag("section"), "children": list(inner, 0..3)));
    object!("type": tag("card"), "title": title; "imageUrl": text(), "children": list(element.boxed(), 0..4))
}

pub fn valid_card() -> Json {
    card(text())
}

/// What `schema` admits, as a model that is held to it might write. It must not refer to itself.
pub fn instance_of(schema: &Value, definitions: &Value) -> Json {
    let inner = |schema: &Value| instance_of(schema, definitions);
    if let Some(name) = schema["$ref"].as_str() {
        return inner(&definitions[name.trim_start_matches("#/$defs/")]);
    }
    if let Some(cases) = schema["anyOf"].as_array() {
        return Union::new(cases.iter().map(inner)).boxed();
    }
    if let Some(values) = schema.get("enum") {
        return one_of(values.clone());
    }
    let member = |(name, member): (&String, &Value)| {
        let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let entry = (Just(name.clone()), inner(member));
        if is_required { entry.prop_map(Some).boxed() } else { proptest::option::of(entry).boxed() }
    };
    let of_type = |kind: &Value| match kind.as_str().unwrap() {
        "null" => Just(Value::Null).boxed(),
        "boolean" => one_of(json!([true, false])),
        "string" if schema["minLength"] == 1 => prop_oneof![tag(" "), text()].boxed(),
        "string" => prop_oneof![tag(""), text()].boxed(),
        "array" => list(inner(&schema["items"]), 0..4),
        "object" => Vec::from_iter(schema["properties"].as_object().unwrap().iter().map(member))
            .prop_map(|members| members.into_iter().flatten().collect())
            .boxed(),
        other => panic!("no strategy for {other}"),
    };
    let kinds = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    Union::new(kinds.iter().map(of_type)).boxed()
}

fn content() -> Json {
    let file = prop_oneof![
        object!("filename": text(), "data": one_of(json!(["YQ==", "YWI", "YW\nJj"])); "mimeType": text()),
        object!("filename": text(), "url": tag("https://example.com/a b")),
    ];
    let files = list(file.boxed(), 0..3);
    prop_oneof![
        object!("markdown": text(); "files": files.clone()),
        object!("card": card(text()); "files": files)
    ]
    .boxed()
}

fn signal(free: &Json) -> Json {
    let key = || one_of(json!(["a", "order:due-date", "__novu:x"]));
    let value = free.clone().prop_map(|value| if value.is_null() { json!([null]) } else { value });
    let subscriber = object!("subscriberId": text(); "email": text(), "data": object!("k": free.clone()));
    let topic = object!("type": tag("Topic"), "topicKey": text(); "exclude": list(text(), 0..2));
    let many = list(prop_oneof![text(), subscriber.clone(), topic].boxed(), 1..3);
    let choice = prop_oneof![text(), object!("id": text(), "label": text())].boxed();
    let chrome = object!("title": text(); "body": text(), "extraActions": list(choice.clone(), 0..5));
    prop_oneof![
        object!("type": tag("metadata"), "key": key(), "value": value; "action": tag("set")),
        object!("type": tag("metadata"), "action": tag("delete"), "key": key()),
        object!("type": tag("metadata"), "action": tag("clear")),
        object!("type": tag("trigger"), "workflowId": text();
            "to": prop_oneof![text(), subscriber, many], "payload": object!("k": free.clone())),
        object!("type": tag("human"), "kind": one_of(json!(["ask", "tell"])), "requestId": text(),
            "card": card(text()); "to": prop_oneof![text(), list(text(), 1..3)]),
        object!("type": tag("human"), "kind": tag("approve"), "requestId": text(), "card": chrome;
            "ttlSeconds": one_of(json!([60, 432_000]))),
        object!("type": tag("human"), "kind": tag("choose"), "requestId": text(),
            "card": object!("title": text(), "options": list(choice, 2..4)); "prompt": text()),
        object!("type": tag("human"), "kind": one_of(json!(["ask", "choose"])), "requestId": text(),
            "prompt": text(), "options": list(text(), 2..4)),
    ]
    .boxed()
}

pub fn valid_request() -> Json {
    let free = any_json();
    let typing = prop_oneof![tag("stop"), object!(; "status": text())].boxed();
    let approval = object!("approvalId": text(), "toolCallId": text(), "name": text();
        "input": object!("k": free.clone()), "to": text(), "ttlSeconds": one_of(json!([5, 90])));
    prop_oneof![
        4 => object!("reply": content(); "typing": typing.clone(), "resolve": object!(; "summary": text()),
            "toolResults": list(object!("toolCallId": text(); "output": free.clone()), 0..3),
            "addReactions": list(object!("messageId": text(), "emojiName": text()), 0..2),
            "deleteMessages": list(object!("messageId": text()), 0..2)),
        6 => object!("signals": list(signal(&free), 1..3); "error": one_of(json!([false]))),
        2 => object!("edit": object!("messageId": text(), "content": content()); "typing": typing),
        1 => object!("toolApprovalRequest": approval;
            "reply": object!("toolApprovalCard": object!(; "type": tag("tool-approval-card"), "title": text()))),
        1 => object!("error": one_of(json!([true]))),
    ]
    .prop_map(request)
    .boxed()
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    for (name, member) in value.as_object().into_iter().flatten() {
        pointers(member, format!("{at}/{name}"), found);
    }
    for (index, element) in value.as_array().into_iter().flatten().enumerate() {
        pointers(element, format!("{at}/{index}"), found);
    }
    found.push(at);
}

pub fn mutated_request() -> Json {
    mutated(valid_request())
}

/// One of `valid` in which up to two values were replaced, nulled, removed or added to.
pub fn mutated(valid: Json) -> Json {
    let mutation = (any::<Index>(), 0..6, select(member_names()), any_json());
    let mutate = |(mut request, mutations): (Value, Vec<(Index, i32, String, Value)>)| {
        for (place, how, name, value) in mutations {
            let mut places = Vec::new();
            pointers(&request, String::new(), &mut places);
            match (how, request.pointer_mut(place.get::<String>(&places)).unwrap()) {
                (0, target) => *target = Value::Null,
                (1, Value::Object(members)) if !members.is_empty() => {
                    let name = members.keys().nth(place.index(members.len())).unwrap().clone();
                    members.remove(&name);
                }
                (1, Value::Array(elements)) => drop(elements.pop()),
                (2, Value::Object(members)) => drop(members.insert(name, value)),
                (2, Value::Array(elements)) => elements.push(value),
                // These keep the type, so that they reach the rules behind the type checks.
                (3, Value::String(text)) => {
                    *text = if value.is_string() { value.as_str().unwrap().into() } else { name }
                }
                (4.., Value::String(text)) => text.push_str(&name),
                (4.., Value::Array(elements)) => elements.extend(elements.clone()),
                (4.., Value::Object(members)) => drop(members.entry(name).or_insert(Value::Null)),
                (_, target) => *target = value,
            }
        }
        request
    };
    (valid, vec(mutation, 1..3)).prop_map(mutate).boxed()
}
