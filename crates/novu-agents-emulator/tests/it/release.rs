//! The release switch, and how release 3.19.0 was seen to differ outside its history.

use novu_agents_emulator::{Builder, DeliveryFailure, Emulator, Fault, NewConversation, Release};
use serde_json::{Value, json};

use crate::bridge::{bridged, payload, rows};
use crate::support::{Novu, REPLY, message, release_3_19, send, signal};

fn ask() -> Value {
    json!({"type": "human", "kind": "ask", "requestId": "hr1", "card": {"title": "Which day?"}})
}

#[tokio::test]
async fn release_3_19_has_no_ingest_and_no_conversation_routes_unless_chosen() {
    let old = |builder: Builder| builder.release(Release::V3_19);
    for (builder, ingest, conversations) in [
        (Emulator::builder(), 200, 200),
        (old(Emulator::builder()), 404, 404),
        (old(Emulator::builder()).ingest(true), 200, 404),
        (old(Emulator::builder().ingest(true).community_edition(false)), 200, 200),
    ] {
        let (novu, _bridge) = bridged(builder).await;
        novu.emulator.reset();
        assert_eq!(novu.ingest(&[message("a", "Hi")]).await.status, ingest);
        assert_eq!(novu.with_key("GET conversations", Value::Null).await.status, conversations);
        assert_eq!(payload(novu.emulator.user().say("Hi")).get("eventsUrl").is_some(), ingest == 200);
    }
}

#[tokio::test]
async fn a_change_of_release_keeps_what_was_chosen() {
    let novu = Emulator::start().await.unwrap();
    let change = async |changes: Value| {
        let switches = novu.control("PATCH", "/switches", Some(changes)).await?;
        Ok::<_, novu_agents_emulator::ControlError>(json!([
            switches["release"],
            switches["ingest"],
            switches["communityEdition"]
        ]))
    };
    assert_eq!(change(json!({"release": "3.19"})).await.unwrap(), json!(["3.19", false, true]));
    assert_eq!(change(json!({"release": "later"})).await.unwrap(), json!(["later", true, false]));
    change(json!({"ingest": true})).await.unwrap();
    assert_eq!(change(json!({"release": "3.19.0"})).await.unwrap(), json!(["3.19", true, true]));
    assert!(
        change(json!({"release": "3.20"})).await.unwrap_err().to_string().contains("use `3.19` or `later`")
    );

    novu.reset();
    novu.switch(|switches| switches.release = Release::V3_19);
    assert!(!novu.switches().ingest);
}

#[tokio::test]
async fn a_delivery_lacks_the_later_members_and_does_not_count_its_message() {
    let (novu, _bridge) = bridged(release_3_19()).await;
    let user = novu.emulator.user();
    let first = payload(user.say("hello"));
    let mut members: Vec<_> = first.as_object().unwrap().keys().map(String::as_str).collect();
    members.sort_unstable();
    assert_eq!(
        members.join(" "),
        "action agentId context conversation conversationId deliveryId event eventsUrl history integrationIdentifier \
         message platform platformContext reaction replyUrl subscriber subscriberAccess timestamp version"
    );
    novu.ingest(&[message("a", "You said hello")]).await;
    let counts = [first, payload(user.react("thumbs_up")), payload(user.say("card"))];
    assert_eq!(counts.map(|payload| payload["conversation"]["messageCount"].clone()), [0, 2, 2]);

    let (later, _bridge) = bridged(Emulator::builder()).await;
    let first = payload(later.emulator.user().say("hello"));
    assert_eq!(
        ["previousMessage", "notification", "humanResponse"].map(|name| first.get(name)),
        [Some(&Value::Null); 3]
    );
}

#[tokio::test]
async fn a_human_signal_fails_a_whole_reply_and_is_dropped_by_ingest() {
    let novu = Novu::with(release_3_19().human_interactions(true)).await;
    let asked = json!({"type": "metadata", "action": "set", "key": "asked", "value": true});
    let refused = novu.reply(json!({"reply": {"markdown": "I asked"}, "signals": [asked, ask()]})).await;
    assert_eq!(
        (refused.status, &refused.body["errors"]["general"]["messages"]),
        (422, &json!(["signals.1.type must be one of the following values: metadata, trigger"]))
    );
    assert!(novu.history().is_empty());

    assert_eq!(novu.ingest(&[signal(ask()), message("a", "I asked")]).await.status, 200);
    assert_eq!((novu.history(), novu.conversation().human_requests), (vec!["message".to_owned()], vec![]));
}

#[tokio::test]
async fn quotes_custom_events_and_runs_leave_nothing() {
    let novu = Novu::with_on(release_3_19(), "telegram").await;
    let quoted = novu.emulator.user_says(&novu.conversation_id, "quote").unwrap();
    let mut quoting = message("a", "Quoting you");
    quoting["quoteReply"] = json!({"messageId": quoted});
    let events =
        [json!({"type": "run-start"}), json!({"type": "custom", "name": "progress", "data": 1}), quoting];
    assert_eq!(novu.ingest(&events).await.status, 200);
    assert_eq!(
        (novu.history(), &novu.conversation().messages[1].quotes),
        (vec!["message".to_owned(); 2], &None)
    );
}

#[tokio::test]
async fn telegrams_refusals_arrive_as_502() {
    let novu = Novu::with_on(release_3_19(), "telegram").await;
    for (status, text) in [
        (429, "Rate limited by telegram, retry after 1s"),
        (403, "Permission denied: cannot sendMessage in telegram"),
    ] {
        novu.emulator.inject(Fault::PlatformFailure { status });
        let answer = novu.ingest(&[message("a", "Hello")]).await;
        assert_eq!((answer.status, answer.message()), (502, text));
        assert_eq!(answer.body["error"], "delivery_failed");
    }
}

#[tokio::test]
async fn a_replayed_error_is_a_503() {
    let novu = Novu::with(release_3_19().idempotency(true)).await;
    let body = novu.addressed(json!({"conversationId": "0".repeat(24), "reply": {"markdown": "Hi"}}));
    let post = || send(novu.post(REPLY, &body).header("idempotency-key", "k"));
    let (first, second) = (post().await, post().await);
    assert_eq!((first.status, first.header("idempotency-replay")), (404, None));
    assert_eq!(
        (
            second.status,
            second.header("idempotency-replay"),
            second.header("idempotency-key"),
            second.message()
        ),
        (503, Some("true"), Some("k"), "Service Unavailable")
    );
}

#[tokio::test]
async fn there_is_no_stop_and_no_event_for_an_edit() {
    let (novu, _bridge) = bridged(release_3_19()).await;
    let user = novu.emulator.user();
    user.say("hello").unwrap();
    for refused in [user.stop(), user.edit("Hello"), user.delete()] {
        assert!(refused.unwrap_err().to_string().contains("release 3.19"));
    }
    assert!(!novu.emulator.stop_turn("turn_1"));
    assert_eq!(novu.ingest(&[message("a", "Hi")]).await.body, json!({}));
}

#[tokio::test]
async fn a_restricted_agent_gives_an_unlinked_user_a_notice_and_gets_no_delivery() {
    for builder in [release_3_19(), Emulator::builder()] {
        let (mut novu, mut bridge) = bridged(builder).await;
        novu.conversation_id =
            novu.emulator.open_conversation_with(NewConversation::on("slack").anonymous(true)).unwrap();
        let user = novu.emulator.user_in(&novu.conversation_id);
        let set_access = async |access: &str| {
            let changes = json!({"behavior": {"subscriberAccess": access}});
            assert_eq!(novu.with_key("PATCH agents/helpdesk", changes).await.status, 200);
        };
        set_access("restricted").await;
        let turned_away = user.say("hello").unwrap().record().unwrap();
        assert!(matches!(turned_away.failure, Some(DeliveryFailure::Blocked { .. })));
        assert!(novu.texts().concat().contains("Link your account"));

        set_access("open").await;
        user.say("again").unwrap();
        let delivered = bridge.payload().await;
        assert_eq!(
            (&delivered["message"]["text"], &delivered["subscriber"]),
            (&json!("again"), &Value::Null)
        );
        let history = rows(&delivered);
        assert_eq!((&history[0]["role"], history[1].get("senderName")), (&json!("platform_user"), None));
    }
}
