use novu_agents_emulator::UserAction;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, Novu, message, send};

async fn post(novu: &Novu, control: &str, body: Value) -> Answer {
    send(novu.post(&format!("/_emulator/{control}"), &body)).await
}

async fn get(novu: &Novu, control: &str) -> Answer {
    send(novu.request(Method::GET, &format!("/_emulator/{control}"))).await
}

#[tokio::test]
async fn a_conversation_can_be_opened_joined_and_read() {
    let mut novu = Novu::start().await;
    let opened = post(&novu, "conversations", json!({"platform": "telegram"})).await.body;
    assert_eq!(opened["integrationIdentifier"], "telegram-helpdesk");
    novu.conversation_id = opened["id"].as_str().unwrap().to_owned();
    let path = format!("conversations/{}", novu.conversation_id);
    let said = post(&novu, &format!("{path}/messages"), json!({"text": "Hello?"})).await.body;
    novu.reply(json!({"resolve": {"summary": "Done"}})).await;

    let read = get(&novu, &path).await.body;
    assert_eq!((&read["status"], &read["messages"][0]["sender"]), (&json!("resolved"), &json!("user")));
    assert_eq!(read["history"][0]["messageId"], said["messageId"]);
    assert_eq!(read["history"][1]["summary"], "Done");
    assert_eq!(get(&novu, "conversations/unknown").await.status, 404);
}

#[tokio::test]
async fn controls_meet_no_faults_and_are_not_recorded() {
    let novu = Novu::start().await;
    post(&novu, "faults", json!({"type": "rateLimit", "retryAfter": 2})).await;
    post(&novu, "faults/random", json!({"rate": 1, "seed": 1, "faults": [{"type": "planLimit"}]})).await;
    assert_eq!(get(&novu, "requests").await.body, json!({"count": 0, "requests": []}));
    assert_eq!(send(novu.saying("Hi")).await.header("retry-after"), Some("2"));
    assert_eq!(send(novu.saying("Hi")).await.status, 402);
    send(novu.request(Method::DELETE, "/_emulator/faults")).await;
    assert_eq!(send(novu.saying("Hi")).await.status, 200);
}

#[tokio::test]
async fn a_test_can_wait_for_a_request_and_release_it() {
    let novu = Novu::start().await;
    assert_eq!(get(&novu, "requests?waitFor=1&timeoutMs=0").await.status, 408);
    post(&novu, "faults", json!({"type": "stall"})).await;
    let stalled = tokio::spawn(send(novu.saying("Hi")));
    assert_eq!(get(&novu, "requests?waitFor=1").await.body["requests"][0]["fault"], json!({"type": "stall"}));
    post(&novu, "faults/release", json!({})).await;
    assert_eq!(stalled.await.unwrap().status, 200);
}

#[tokio::test]
async fn reset_undoes_everything() {
    let novu = Novu::start().await;
    novu.ingest(&[message("a", "Before")]).await;
    assert_eq!(post(&novu, "turns/turn_1/stop", json!({})).await.body, json!({"stopped": true}));
    let changed =
        send(novu.request(Method::PATCH, "/_emulator/switches").json(&json!({"ingest": false}))).await;
    let expected = json!({"idempotency": false, "humanInteractions": false, "ingest": false, "agentActive": true,
 "communityEdition": false, "production": false, "loopbackBridges": false, "subscriberHmac": false, "agentHmac": false,
 "release": "later", "secondEnvironment": false});
    assert_eq!(changed.body, expected);
    post(&novu, "faults", json!({"type": "dropRequest"})).await;

    post(&novu, "reset", json!({})).await;
    assert_eq!(get(&novu, "switches").await.body["ingest"], true);
    novu.ingest(&[message("a", "After")]).await;
    assert_eq!((novu.texts(), novu.emulator.request_count()), (vec!["After".to_owned()], 1));
}

#[tokio::test]
async fn a_mistaken_control_is_refused_with_its_cause() {
    let novu = Novu::start().await;
    for (control, body, status, fragment) in [
        ("faults", json!({"type": "explode"}), 400, "dropRequest"),
        ("faults", json!({"type": "rateLimit", "retry_after": 1}), 400, "retryAfter"),
        ("faults", json!({"type": "serverError", "status": 200}), 400, "500 to 599"),
        ("faults/random", json!({"rate": 20, "seed": 1}), 400, "0 to 1"),
        ("nothing", json!({}), 404, "no control"),
    ] {
        let answer = post(&novu, control, body).await;
        assert!(answer.status == status && answer.message().contains(fragment), "{}", answer.body);
    }
    let without_key = novu.http.post(format!("{}/_emulator/reset", novu.emulator.url()));
    assert_eq!(send(without_key).await.status, 401);
}

#[test]
fn the_json_of_an_answer_is_the_answer_action() {
    let action: UserAction = serde_json::from_value(json!({"type": "answer", "text": "Alex"})).unwrap();
    assert_eq!(action, UserAction::Answer { text: "Alex".into(), request_id: None });
}
