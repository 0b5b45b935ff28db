//! What the user is shown of a call before they approve it.

use novu_agents_emulator::Release;
use serde_json::{Map, Value, json};

use super::model::{Model, list};
use super::talk::{Talk, decision};
use crate::rig::SERVERS;

fn refunding(input: &Value) -> Model {
    Model::new(
        &json!([{ "calls": [{ "id": "c", "name": "refund", "input": input }] }, { "text": ["Done."] }]),
    )
}

/// Each card's subtitle, and then its lines of text.
fn cards(talk: &Talk) -> Vec<Vec<String>> {
    let lines = |card: Value| {
        let texts = list(&card["children"]).iter().filter_map(|child| child["content"].as_str());
        card["subtitle"].as_str().into_iter().chain(texts).map(String::from).collect()
    };
    talk.seen().messages.into_iter().filter_map(|message| message.card).map(lines).collect()
}

async fn shown_on(platform: &str, input: Value) -> Vec<Vec<String>> {
    let talk = Talk::on(platform, Release::Later, true, refunding(&input).agent()).await;
    talk.say("Refund").await;
    cards(&talk)
}

#[tokio::test]
async fn every_value_is_shown_and_the_card_settles_once() {
    for (release, ingest) in SERVERS {
        let model = refunding(&json!({ "memo": "rent\norder: 1", "to": { "name": "Zoë" }, "order": 88 }));
        let talk = Talk::on("telegram", release, ingest, model.agent()).await;
        talk.say("Refund").await;
        assert_eq!(cards(&talk), [["refund", r#"memo: "rent\norder: 1""#, r#"to.name: "Zoë""#, "order: 88"]]);

        talk.restart(model.agent());
        talk.user.click("Approve").unwrap().wait().await.unwrap();
        talk.act(decision(true, "c")).await;
        assert_eq!(model.tools.all(), ["refund 88"]);
        assert!(talk.user.click("Approve").is_err(), "the buttons are still there");
        // The card is not the model's own words.
        assert!(!model.last_input().contains("to.name"), "{}", model.last_input());
    }
}

#[tokio::test]
async fn a_new_message_withdraws_it() {
    for (release, ingest) in SERVERS {
        let model = refunding(&json!({ "memo": "rent", "order": 88 }));
        let talk = Talk::on("telegram", release, ingest, model.agent()).await;
        talk.say("Refund").await;
        talk.say("Never mind").await;
        assert!(talk.user.click("Approve").is_err(), "the buttons are still there");
        assert!(
            model.tools.all().is_empty() && !model.last_input().contains("memo: "),
            "{}",
            model.last_input()
        );
    }
}

#[tokio::test]
async fn a_long_value_hides_no_other() {
    let cards = shown_on("whatsapp", json!({ "a": { "memo": "x".repeat(5000), "order": 88 } })).await;
    assert!(cards[0][1].ends_with("x…") && cards[0].concat().chars().count() < 1024);
    assert_eq!(cards[0][2], "a.order: 88");

    let many = Map::from_iter((0..25).map(|index| (format!("n{index}"), index.into())));
    assert_eq!(shown_on("slack", many.into()).await[0][20..], ["n19: 19", "…and 5 more, not shown"]);
}

#[tokio::test]
async fn any_script_is_kept_and_no_line_can_be_forged() {
    let cards = shown_on("slack", json!({ "payee": "नेहा", "a\ncents": "\u{202e}001" })).await;
    assert_eq!(cards, [["refund", r#"payee: "नेहा""#, r#"a\ncents: "\u{202e}001""#]]);
}

#[tokio::test]
async fn novus_own_serves_where_it_hides_nothing() {
    assert_eq!(shown_on("slack", json!({ "order": 88 })).await, [["refund: 88"]]);
    assert!(shown_on("web_chat", json!({ "memo": "rent", "order": 88 })).await.is_empty());
}
