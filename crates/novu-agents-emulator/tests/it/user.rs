use novu_agents_emulator::{Emulator, UserFile};
use serde_json::{Value, json};

use crate::bridge::{bridged, payload};
use crate::support::{Novu, message, signal};

async fn post_card(novu: &Novu, elements: Value) -> String {
    let card = json!({"type": "card", "children": [{"type": "actions", "children": elements}]});
    novu.reply(json!({"reply": {"card": card}})).await.message_id().to_owned()
}

fn human(kind: &str, card: Value) -> Value {
    signal(json!({"type": "human", "kind": kind, "requestId": kind, "card": card}))
}

#[tokio::test]
async fn a_click_finds_the_newest_card_that_has_its_target() {
    let (novu, _bridge) = bridged(Emulator::builder()).await;
    let hold = |value| json!({"type": "button", "id": "hold", "label": "Hold it", "value": value});
    let size = json!({"type": "select", "id": "size", "label": "Size", "options": [{"label": "Large", "value": "l"}]});
    let older = post_card(&novu, json!([hold("1"), size])).await;
    let newer =
        post_card(&novu, json!([hold("2"), {"type": "link-button", "label": "Track", "url": "x"}])).await;
    let user = novu.emulator.user();
    let (by_id, by_label) = (payload(user.click("hold")), payload(user.click("Hold it")));
    assert_eq!(by_id["action"], json!({"id": "hold", "value": "2", "sourceMessageId": newer}));
    assert_eq!(by_id["action"], by_label["action"]);
    assert_ne!(by_id["deliveryId"], by_label["deliveryId"]);
    for picked in [user.click("Large"), user.select("size", "l"), user.select("Size", "Large")] {
        assert_eq!(payload(picked)["action"], json!({"id": "size", "value": "l", "sourceMessageId": older}));
    }
    let error = user.click("Track").unwrap_err().to_string();
    assert!(
        error.contains(r#""Hold it" (hold)"#) && error.contains(r#""Large" (an option of size)"#),
        "{error}"
    );
}

#[tokio::test]
async fn whatsapp_shows_three_buttons() {
    let novu = Novu::on("whatsapp").await;
    post_card(
        &novu,
        ["a", "b", "c", "d"].iter().map(|id| json!({"type": "button", "id": id, "label": id})).collect(),
    )
    .await;
    let user = novu.emulator.user_in(&novu.conversation_id);
    assert!(user.click("c").is_ok() && user.click("d").is_err());
}

#[tokio::test]
async fn reactions_edits_and_deletions_carry_their_message() {
    let (novu, _bridge) = bridged(Emulator::builder()).await;
    let user = novu.emulator.user();
    assert!(user.react("eyes").is_err() && user.edit("x").is_err() && user.say(" ").is_err());
    user.say("Helo").unwrap();
    novu.ingest(&[message("a", "Hi")]).await;
    let reacted = payload(user.react("eyes"));
    assert_eq!(
        (&reacted["message"], &reacted["reaction"]["emoji"]),
        (&Value::Null, &json!({"name": "eyes"}))
    );
    assert_eq!(reacted["reaction"]["message"]["author"]["isBot"], true);
    let edited = payload(user.edit("Hello"));
    assert_eq!(
        (&edited["previousMessage"]["text"], &edited["message"]["text"]),
        (&json!("Helo"), &json!("Hello"))
    );
    let deleted = payload(user.delete());
    assert_eq!(
        (&deleted["event"], &deleted["message"]["text"]),
        (&json!("onMessageDeleted"), &json!("Hello"))
    );
    assert_eq!((deleted["history"].as_array().unwrap().len(), novu.conversation().messages.len()), (1, 1));
}

#[tokio::test]
async fn attachments_need_no_key_and_expire() {
    let (novu, _bridge) = bridged(Emulator::builder()).await;
    let files =
        [UserFile::new("a.png", "PNG").mime_type("image/png"), UserFile::new("b", "B").link_seconds(0)];
    let said = payload(novu.emulator.user().say_with("", files));
    let attachments = &said["message"]["attachments"];
    assert_eq!((&attachments[0]["type"], &attachments[1]["type"]), (&json!("image"), &json!("file")));
    assert_eq!(said["history"][0]["richContent"]["attachments"][0]["size"], 3);
    let fetch =
        async |index: usize| novu.http.get(attachments[index]["url"].as_str().unwrap()).send().await.unwrap();
    assert_eq!(fetch(0).await.text().await.unwrap(), "PNG");
    assert_eq!(fetch(1).await.status(), 403);

    let too_large = UserFile::new("large", vec![0; 25 * 1024 * 1024 + 1]);
    assert!(novu.emulator.user().say_with("", [too_large]).unwrap_err().to_string().contains("25 MiB"));
}

#[tokio::test]
async fn human_requests_are_answered_once() {
    let (novu, _bridge) = bridged(Emulator::builder().human_interactions(true)).await;
    novu.ingest(&[
        human("ask", json!({"title": "Why?"})),
        human("approve", json!({"title": "Ship?"})),
        human("choose", json!({"title": "Which?", "options": ["Red", "Blue"]})),
    ])
    .await;
    let user = novu.emulator.user();
    let summary = |acted| {
        let payload = payload(acted);
        let response = &payload["humanResponse"];
        json!([
            payload["event"],
            response["requestId"],
            response["status"],
            response["optionId"],
            response["text"]
        ])
    };
    assert!(user.answer("Green").unwrap_err().to_string().contains("Blue"));
    assert_eq!(summary(user.answer("Blue")), json!(["onAction", "choose", "answered", "opt_2", null]));
    assert_eq!(summary(user.answer("deny")), json!(["onAction", "approve", "denied", "deny", null]));
    assert_eq!(summary(user.say("Because")), json!(["onMessage", "ask", "answered", null, "Because"]));
    assert!(user.answer("More").is_err() && user.click("Red").is_err());
}
