use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Page, items};

#[tokio::test]
async fn a_view_waits_for_a_change_and_brings_only_that() {
    let page = Page::open().await;
    let conversation = page.novu.conversation_id();
    page.novu.user_says(conversation, "First").unwrap();
    let first = page.view(json!({})).await;
    let known: Vec<_> = first["fresh"].as_object().unwrap().keys().collect();
    let (second, _) = tokio::join!(
        page.view(json!({"version": first["version"], "known": known})),
        page.reply(conversation, json!({"markdown": "Second"})),
    );
    let texts: Vec<_> = items(&second, "messages").iter().map(|message| message["text"].clone()).collect();
    assert_eq!(texts, [Value::Null, json!("Second")]);
}

#[tokio::test]
async fn paging_reaches_every_message_in_both_directions() {
    let page = Page::open().await;
    for number in 0..230 {
        page.novu.user_says(page.novu.conversation_id(), &number.to_string()).unwrap();
    }
    let (mut view, mut firsts) = (page.view(json!({})).await, Vec::new());
    for direction in ["earlier", "later"] {
        while let Some(end) = view["lists"]["messages"][direction].as_str() {
            view = page.view(json!({"ends": {"messages": end}})).await;
            let messages = items(&view, "messages");
            assert_eq!(messages.len(), 100);
            firsts.push(messages[0]["text"].as_str().unwrap().to_owned());
        }
    }
    assert_eq!(firsts, ["80", "30", "0", "50", "100"]);
}

#[tokio::test]
async fn markdown_is_a_tree_of_bounded_depth_with_safe_links() {
    let page = Page::open().await;
    let conversation = page.novu.conversation_id();
    page.reply(conversation, json!({"markdown": "<b>*a*</b>[x](javascript:1)<ann@example.com>"})).await;
    page.reply(conversation, json!({"markdown": format!("{}deep", ">".repeat(50_000))})).await;
    let messages = page.list(conversation, "messages").await;
    let children = json!([
        "<b>",
        {"tag": "em", "children": ["a"]},
        "</b>",
        {"tag": "link", "url": null, "children": ["x"]},
        {"tag": "link", "url": "mailto:ann@example.com", "children": ["ann@example.com"]},
    ]);
    assert_eq!(messages[0]["nodes"], json!([{"tag": "p", "children": children}]));
    assert!(messages[1]["nodes"].to_string().contains("\"deep\""));
}

fn control_ids(element: &Value, ids: &mut Vec<String>) {
    ids.extend(element["id"].as_str().map(str::to_owned));
    element["children"].as_array().into_iter().flatten().for_each(|child| control_ids(child, ids));
}

#[tokio::test]
async fn a_channel_shows_just_the_controls_that_its_user_can_click() {
    let button = |id: &str| json!({"type": "button", "id": id, "label": id, "value": "v"});
    let select =
        json!({"type": "select", "id": "s", "label": "s", "options": [{"label": "V", "value": "v"}]});
    let card = json!({"type": "card", "children": [
        button("x"),
        {"type": "actions", "children": [select, button("a"), button("b"), button("c"), button("d")]},
        {"type": "section", "children": [{"type": "actions", "children": [button("e")]}]},
    ]});
    let page = Page::open().await;
    for (platform, expected) in [
        ("teams", "xsabcde"),
        ("slack", "sabcde"),
        ("telegram", "abcde"),
        ("whatsapp", "abc"),
        ("sendblue", ""),
    ] {
        let conversation = page.novu.open_conversation(platform);
        page.reply(&conversation, json!({"card": card})).await;
        let (message, mut shown) = (page.list(&conversation, "messages").await.remove(0), Vec::new());
        control_ids(&message["card"], &mut shown);
        assert_eq!(shown.concat(), expected, "{platform}");
        for id in "xsabcde".chars() {
            let click = json!({"type": "click", "target": id, "value": "v", "messageId": message["key"]});
            let request =
                page.api(Method::POST, &format!("conversations/{conversation}/actions")).json(&click);
            assert_eq!(
                request.send().await.unwrap().status() == 200,
                expected.contains(id),
                "{platform} {id}"
            );
        }
    }
}

#[tokio::test]
async fn a_refused_request_says_why() {
    let page = Page::open().await;
    page.with_key("/v1/agents/events/ingest", &json!({"events": []})).await;
    let entry = &page.list(page.novu.conversation_id(), "entries").await[0];
    assert_eq!((&entry["title"], &entry["outcome"]), (&json!("POST /events/ingest"), &json!("422")));
    assert!(entry["problems"][0].as_str().unwrap().contains("at least 1"), "{entry}");
    assert!(entry["milliseconds"].is_u64(), "{entry}");
}
