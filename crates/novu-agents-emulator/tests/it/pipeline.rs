use novu_agents_emulator::Emulator;
use reqwest::Method;
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

use crate::support::{Novu, REPLY, send};

#[tokio::test]
async fn only_the_key_under_the_api_key_scheme_is_accepted() {
    let novu = Novu::start().await;
    let url = format!("{}{REPLY}", novu.emulator.url());
    let request = || novu.http.post(&url).json(&novu.addressed(json!({"reply": {"markdown": "Hi"}})));
    assert_eq!(send(request()).await.status, 401);
    for header in ["ApiKey wrong".to_owned(), format!("Bearer {}", novu.emulator.secret_key())] {
        assert_eq!(send(request().header("authorization", header)).await.status, 401);
    }
    assert!(novu.texts().is_empty());
}

#[tokio::test]
async fn bodies_are_parsed_as_novu_parses_them() {
    let novu = Novu::start().await;
    let valid = novu.addressed(json!({"typing": {}})).to_string();
    for (media_type, body, status) in [
        ("application/json", "{", 400),
        ("application/json", "7", 400),
        ("application/json", "", 422),
        ("application/json", "[]", 422),
        ("application/json", &"[".repeat(100_000), 400),
        ("application/json", &" ".repeat(20_000_000), 413),
        ("text/plain", &valid, 422),
        ("application/json; charset=utf-8", &valid, 200),
    ] {
        let request = novu.request(Method::POST, REPLY).header("content-type", media_type);
        assert_eq!(send(request.body(body.to_owned())).await.status, status, "{media_type} {body:.20}");
    }
}

#[tokio::test]
async fn free_form_values_lose_what_javascript_loses() {
    let novu = Novu::start().await;
    let value = json!({"big": 9_007_199_254_740_993_u64, "whole": 2.0, "half": 0.5, "toString": 1});
    novu.reply(json!({"signals": [{"type": "metadata", "key": "k", "value": value}]})).await;
    assert_eq!(
        novu.conversation().metadata["k"],
        json!({"big": 9_007_199_254_740_992_u64, "whole": 2, "half": 0.5})
    );
    assert_eq!(novu.emulator.requests()[0].body["signals"][0]["value"], value);
}

#[tokio::test]
async fn errors_have_novus_shapes() {
    let novu = Novu::start().await;
    let mut missing = novu.reply(json!({"conversationId": "0".repeat(24), "typing": {}})).await.body;
    assert!(missing["timestamp"].take().as_str().unwrap().ends_with('Z'));
    let expected = json!({
        "error": "Not Found", "statusCode": 404, "timestamp": null, "path": REPLY,
        "message": "Conversation not found", "ctx": {"error": "Not Found", "statusCode": 404},
    });
    assert_eq!(missing, expected);

    let file = json!({"filename": 1, "data": "QQ=="});
    let invalid = novu.reply(json!({"reply": {"markdown": "Hi", "files": [file]}, "error": "no"})).await;
    let messages = ["reply.files.0.filename must be a string", "error must be a boolean value"];
    assert_eq!((invalid.status, invalid.message()), (422, "Validation Error"));
    assert_eq!(
        invalid.body["errors"],
        json!({"general": {"messages": messages, "value": "No Value Recorded"}})
    );

    let crash = novu.reply(json!({"conversationId": "conv_1", "typing": {}})).await.body;
    assert!(crash["errorId"].is_string() && crash.get("ctx").is_none(), "{crash}");
}

#[tokio::test]
async fn requests_are_recorded_without_the_key() {
    let novu = Novu::start().await;
    send(novu.saying("Hi").header("idempotency-key", "k1").header("user-agent", "test/1")).await;
    assert_eq!(send(novu.request(Method::GET, "/v1/other?page=2")).await.status, 404);
    let expected = json!([
        {"method": "POST", "path": REPLY, "idempotencyKey": "k1", "userAgent": "test/1", "status": 200,
         "body": novu.addressed(json!({"reply": {"markdown": "Hi"}})), "fault": null},
        {"method": "GET", "path": "/v1/other?page=2", "idempotencyKey": null, "userAgent": null, "status": 404,
         "body": null, "fault": null},
    ]);
    assert_eq!(json!(novu.emulator.requests()), expected);
}

#[tokio::test]
async fn debug_output_hides_the_key() {
    let builder = Emulator::builder().secret_key("hunter2");
    let shown = format!("{builder:?} {:?}", builder.clone().start().await.unwrap());
    assert!(shown.contains("http://127.0.0.1:") && !shown.contains("hunter2"), "{shown}");
}

#[tokio::test]
async fn dropping_the_emulator_ends_its_connections() {
    let novu = Novu::start().await;
    let mut idle = TcpStream::connect(novu.emulator.url().trim_start_matches("http://")).await.unwrap();
    // Connections are accepted in order, so this answer proves that the idle one is being served.
    assert_eq!(send(novu.saying("Hi")).await.status, 200);
    drop(novu.emulator);
    assert_eq!(idle.read(&mut [0]).await.unwrap(), 0);
}
