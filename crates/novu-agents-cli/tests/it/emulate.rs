use novu_agents::{CallOptions, Client};
use novu_agents_emulator::Emulator;
use serde_json::{Value, json};
use tokio::process::Child;

use crate::support::{Output, finish, novu_agents, saying};

async fn start(flags: &[&str]) -> (Child, Value) {
    let mut child = novu_agents(&["emulate", "--json", "--port", "0"]).args(flags).spawn().unwrap();
    let line = Output::of(child.stdout.take()).after("").await;
    (child, serde_json::from_str(&line).unwrap())
}

fn client(novu: &Value) -> Client {
    let (url, key) = (novu["url"].as_str().unwrap(), novu["secretKey"].as_str().unwrap());
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    Client::builder().api_url(url).secret_key(key).bypass_proxy().build().unwrap()
}

#[tokio::test]
async fn the_first_line_is_enough_to_send_a_reply() {
    let (_child, novu) = start(&[]).await;
    assert!(novu["applicationIdentifier"].is_string(), "{novu}");
    let request = json!({
        "conversationId": novu["conversationId"],
        "integrationIdentifier": novu["integrationIdentifier"],
        "reply": {"markdown": "Hi"},
    });
    assert!(client(&novu).send_reply(novu["agentId"].as_str().unwrap(), request).await.unwrap().is_some());
}

#[tokio::test]
async fn flags_set_the_key_and_the_switches() {
    let (_child, novu) =
        start(&["--idempotency", "--human-interactions", "--no-ingest", "--secret-key", "k1"]).await;
    assert_eq!(novu["secretKey"], "k1");
    let request = json!({"events": []});
    let ingest = client(&novu).raw_request("POST", "/v1/agents/events/ingest", Some(request)).await;
    assert_eq!(ingest.unwrap_err().status(), Some(404));

    // With both flags on, a repeated key replays, and an approval's message has no id.
    let ask = |request| async {
        let options = CallOptions::new().idempotency_key("same");
        client(&novu).send_reply_with("helpdesk", request, options).await
    };
    let mut approval = saying("May I?");
    approval["toolApprovalRequest"] = json!({"approvalId": "a", "toolCallId": "t", "name": "refund"});
    assert_eq!(ask(approval).await.unwrap(), None);
    assert_eq!(ask(saying("Another body")).await.unwrap_err().status(), Some(422));
}

#[tokio::test]
async fn release_3_19_has_no_ingest_and_no_conversations_unless_a_flag_says_so() {
    for (flags, statuses) in [
        (&["--release", "3.19"][..], [Some(404), Some(404)]),
        (&["--ingest", "--no-community-edition", "--release", "3.19"], [Some(422), None]),
    ] {
        let (_child, novu) = start(flags).await;
        let ingest = client(&novu).raw_request("POST", "/v1/agents/events/ingest", Some(json!({}))).await;
        let conversations = client(&novu).raw_request("GET", "/v1/conversations", None).await;
        assert_eq!(
            [ingest, conversations].map(|result| result.err().and_then(|error| error.status())),
            statuses
        );
    }
    let run = finish(&mut novu_agents(&["emulate", "--release", "4"]), "").await;
    assert!(run.code == 2 && run.stderr.contains("use `3.19` or `later`"), "{}", run.stderr);
}

#[tokio::test]
async fn a_taken_port_is_a_clear_failure() {
    let holder = Emulator::start().await.unwrap();
    let port = holder.url().rsplit(':').next().unwrap();
    let run = finish(&mut novu_agents(&["emulate", "--port", port]), "").await;
    assert!(run.code == 1 && run.stderr.contains(&format!("cannot listen on port {port}")), "{}", run.stderr);
}

#[cfg(unix)]
#[tokio::test]
async fn an_interrupt_ends_it_cleanly() {
    let (mut child, _) = start(&[]).await;
    let interrupt = format!("kill -INT {}", child.id().unwrap());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(child.wait().await.unwrap().code(), Some(0));
}
