//! `examples/rust/openai_agent.rs` as a process of its own, against a server that speaks Chat Completions.

use std::process::Stdio;

use novu_agents_emulator::{Emulator, UserAction, UserFile};
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::model::{Model, NOTICE, Request, texts_after};
use crate::support::Output;

struct Example {
    process: Child,
    output: Output,
}

impl Example {
    async fn start(novu: &Emulator, openai: &Model) -> Self {
        let name = format!("../examples/openai_agent{}", std::env::consts::EXE_SUFFIX);
        let mut command = Command::new(std::env::current_exe().unwrap().with_file_name(name));
        // Windows opens no socket without `SystemRoot`.
        command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        command.env("NOVU_SECRET_KEY", novu.secret_key()).env("NOVU_API_URL", novu.url());
        command.env("OPENAI_API_KEY", "made-up").env("OPENAI_BASE_URL", format!("{}/v1", openai.url));
        command.env("NO_PROXY", "127.0.0.1").arg("127.0.0.1:0").stdout(Stdio::piped()).kill_on_drop(true);
        let mut process =
            command.spawn().expect("`cargo test` builds the example unless it is given `--test`");
        let mut output = Output::of(process.stdout.take());
        novu.set_bridge_url(novu.agent_id(), &output.after("Listening on ").await).unwrap();
        Self { process, output }
    }

    async fn refunds(mut self) -> Vec<String> {
        self.process.kill().await.unwrap();
        let output = self.output.whole().await;
        output.lines().filter_map(|line| line.strip_prefix("Refunding order ")).map(String::from).collect()
    }
}

fn send(request: &Request, delta: Value, finish_reason: Option<&str>) {
    request.send(json!({
        "id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": request.body["model"],
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
    }));
}

fn say(request: Request, text: &str) {
    text.split_inclusive(' ').for_each(|word| send(&request, json!({"content": word}), None));
    send(&request, json!({}), Some("stop"));
}

/// Each call's id is its tool's name and its order, and its arguments come in two pieces.
fn call(request: Request, calls: &[(&str, &str)]) {
    for (index, (name, order)) in calls.iter().enumerate() {
        let function = json!({"name": name, "arguments": r#"{"order":"#});
        let start = json!({"index": index, "id": format!("{name}-{order}"), "type": "function", "function": function});
        let rest = json!({"index": index, "function": {"arguments": format!(r#""{order}"}}"#)}});
        [start, rest].into_iter().for_each(|part| send(&request, json!({"tool_calls": [part]}), None));
    }
    send(&request, json!({}), Some("tool_calls"));
}

fn result<'a>(request: &'a Request, call_id: &str) -> &'a str {
    let messages = request.body["messages"].as_array().unwrap();
    let results = Vec::from_iter(messages.iter().filter(|message| message["tool_call_id"] == call_id));
    assert_eq!(results.len(), 1, "{}", request.body);
    results[0]["content"].as_str().unwrap()
}

#[tokio::test]
async fn it_shows_the_model_a_picture_and_runs_its_tool() {
    let (novu, mut openai) = (Emulator::start().await.unwrap(), Model::start().await);
    let _example = Example::start(&novu, &openai).await;
    let picture = UserFile::new("label.png", *b"\x89PNG\r\n\x1a\n").mime_type("image/png");
    let said = novu.user().say_with("Where is this?", [picture]).unwrap();

    let request = openai.next().await;
    assert_eq!((request.uri.path(), &request.body["stream"]), ("/v1/chat/completions", &json!(true)));
    assert_eq!(request.headers["authorization"], "Bearer made-up");
    assert_eq!(request.body["tools"][0]["function"]["name"], "lookup");
    assert_eq!(request.contents()[1][1]["image_url"]["url"], "data:image/png;base64,iVBORw0KGgo=");
    call(request, &[("lookup", "88"), ("invented", "88")]);

    let request = openai.next().await;
    assert_eq!(result(&request, "lookup-88"), "order 88 has shipped");
    assert!(result(&request, "invented-88").contains("there is no such tool"));
    say(request, "Order 88 has shipped.");
    assert_eq!(texts_after(&novu, said).await, ["Order 88 has shipped."]);
    let steps = novu.user().conversation().unwrap().plan.unwrap().steps;
    assert_eq!(
        Vec::from_iter(steps.iter().map(|step| &step.name)),
        ["lookup", "invented", "invented failed"]
    );
}

#[tokio::test]
async fn it_refunds_only_what_is_approved_and_only_once_even_after_a_restart() {
    let (novu, mut openai) = (Emulator::start().await.unwrap(), Model::start().await);
    let (user, first) = (novu.user(), Example::start(&novu, &openai).await);
    let said = user.say("Refund 88 and 89").unwrap();
    call(openai.next().await, &[("lookup", "88"), ("refund", "88"), ("refund", "89")]);
    said.wait().await.unwrap();
    assert!(first.refunds().await.is_empty());

    let second = Example::start(&novu, &openai).await;
    let approve = || user.act(UserAction::Approve { approval_id: Some("refund-88".into()) }).unwrap();
    user.act(UserAction::Deny { approval_id: Some("refund-89".into()) }).unwrap().wait().await.unwrap();
    let approved = approve();
    let request = openai.next().await;
    assert_eq!(result(&request, "lookup-88"), "order 88 has shipped");
    assert_eq!(result(&request, "refund-88"), "order 88 is refunded");
    assert!(result(&request, "refund-89").contains("denied"));
    say(request, "Only 88 is refunded.");
    approved.wait().await.unwrap();
    assert_eq!(texts_after(&novu, approve()).await, ["Only 88 is refunded."]);
    assert_eq!(second.refunds().await, ["88"]);
}

#[tokio::test]
async fn a_response_that_breaks_off_keeps_its_text_and_ends_with_the_notice() {
    let (novu, mut openai) = (Emulator::start().await.unwrap(), Model::start().await);
    let _example = Example::start(&novu, &openai).await;
    let said = novu.user().say("Hello").unwrap();
    send(&openai.next().await, json!({"content": "Let me"}), None);
    assert_eq!(texts_after(&novu, said).await, ["Let me", NOTICE]);
}
