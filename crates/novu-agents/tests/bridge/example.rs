//! The support agent of `tests/scenarios/support-agent.md`, as a process of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use novu_agents_emulator::{ActivityKind, ControlError, Delivery, Emulator, Status, UserAction};
use serde_json::{Value, json};

use crate::rig::{AGENT, Notes, texts};
use crate::support::example;
use crate::support::server::Server;

struct Example {
    process: Child,
    output: Notes,
    novu: Emulator,
    /// The example has no API URL, and must answer where each delivery says. This catches any other call.
    proxy: Server,
}

impl Example {
    async fn start() -> Self {
        let (novu, proxy) = (Emulator::start().await.unwrap(), Server::start([]).await);
        let mut command = example("support_agent");
        command.env("NOVU_SECRET_KEY", novu.secret_key());
        command.env("ALL_PROXY", &proxy.url).env("NO_PROXY", "127.0.0.1");
        let process = command.arg("127.0.0.1:0").stdout(Stdio::piped()).spawn();
        let mut process = process.expect("`cargo test` builds the example unless it is given `--test`");
        let (lines, output) = (BufReader::new(process.stdout.take().unwrap()).lines(), Notes::new());
        let example = Self { process, output: output.clone(), novu, proxy };
        std::thread::spawn(move || lines.map_while(Result::ok).for_each(|line| output.add(line)));
        let url = example.output.reach(1).await[0].replace("Listening on ", "");
        example.novu.set_bridge_url(AGENT, &url).unwrap();
        example
    }

    /// What the agent added in answer to an action.
    async fn answer(&self, action: Result<Delivery, ControlError>) -> Vec<String> {
        let earlier = self.novu.user().conversation().unwrap().messages.len();
        assert_eq!(action.unwrap().wait().await.unwrap().outcome.as_deref(), Some("completed"));
        let messages = self.novu.user().conversation().unwrap().messages;
        texts(&messages[earlier..]).into_iter().map(String::from).collect()
    }

    async fn ask_about_order(&self) {
        let answer = self.answer(self.novu.user().say("Where is order 88?")).await;
        assert_eq!(answer, ["Order **88** is two days late. Sorry about that.", "Order 88"]);
    }

    fn history(&self, kind: &str) -> Vec<Value> {
        let history = self.novu.user().conversation().unwrap().history;
        history.iter().map(|entry| json!(entry)).filter(|entry| entry["type"] == kind).collect()
    }
}

impl Drop for Example {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn approve_again() -> UserAction {
    UserAction::Approve { approval_id: Some("refund-88".into()) }
}

#[tokio::test]
async fn it_refunds_an_order_once_that_is_approved() {
    let example = Example::start().await;
    let user = example.novu.user();
    assert_eq!(example.answer(user.say("Hello")).await, ["Which order is it about?"]);
    example.ask_about_order().await;
    assert!(example.novu.requests().iter().any(|request| request.body.to_string().contains("Looking it up")));

    example.answer(user.click("Refund it")).await;
    let request = &example.history("toolApprovalRequest")[0];
    assert_eq!(
        json!([request["toolCallId"], request["name"], request["input"]]),
        json!(["refund-88", "refund", { "order": "88" }])
    );
    assert_eq!(example.answer(user.approve()).await, ["Refunded."]);
    assert!(example.answer(user.act(approve_again())).await.is_empty());

    let end = user.conversation().unwrap();
    assert_eq!(example.history("toolResult")[0]["toolCallId"], "refund-88");
    assert_eq!(
        json!(end.triggers),
        json!([{ "workflowId": "refund-issued", "to": end.subscriber_id, "payload": { "order": "88" } }])
    );
    assert_eq!(example.history("resolve")[0]["summary"], "Refunded order 88");
    assert_eq!((end.status, end.counted_as, end.typing, end.dropped), (Status::Resolved, 1, None, vec![]));
    assert_eq!(Value::from(end.metadata), json!({ "order": "88" }));
}

#[tokio::test]
async fn it_takes_a_denial_and_thanks_a_user_who_waits() {
    let example = Example::start().await;
    let user = example.novu.user();
    example.ask_about_order().await;
    example.answer(user.click("refund")).await;
    assert_eq!(example.answer(user.deny()).await, ["No refund, then."]);
    assert!(example.answer(user.act(approve_again())).await.is_empty());
    assert_eq!(user.conversation().unwrap().status, Status::Active);
    assert_eq!(example.answer(user.click("wait")).await, ["Thank you for your patience."]);
    let end = user.conversation().unwrap();
    assert_eq!((end.status, end.triggers), (Status::Resolved, vec![]));
    assert!(!end.history.iter().any(|entry| matches!(entry.kind, ActivityKind::ToolResult { .. })));
}

#[tokio::test]
async fn it_answers_at_the_url_that_a_delivery_names_on_either_route() {
    let example = Example::start().await;
    example.answer(example.novu.user().say("Hello")).await;
    example.novu.switch(|switches| switches.ingest = false);
    assert_eq!(example.answer(example.novu.user().say("Hello")).await, ["Which order is it about?"]);
    let paths: Vec<_> = example.novu.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/v1/agents/events/ingest", "/v1/agents/helpdesk/reply", "/v1/agents/helpdesk/reply"]);
    assert_eq!(example.proxy.connections(), 0);
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn sigterm_loses_none_of_twenty_acknowledged_turns() {
    let mut example = Example::start().await;
    let novu = &example.novu;
    let users: Vec<_> = (0..20).map(|_| novu.user_in(&novu.open_conversation("slack"))).collect();
    for user in &users {
        novu.inject(novu_agents_emulator::Fault::Stall);
        user.say("Where is order 88?").unwrap();
    }
    crate::rig::eventually(novu.wait_for_requests(20)).await;
    let kill = std::process::Command::new("kill").arg(example.process.id().to_string()).status();
    assert!(kill.unwrap().success());
    example.output.reach(2).await;
    novu.release();
    for (user, delivery) in users.iter().zip(novu.deliveries()) {
        novu.delivery(delivery.id).wait().await.unwrap();
        assert_eq!(texts(&user.conversation().unwrap().messages).last(), Some(&"Order 88"));
    }
    let status = tokio::task::block_in_place(|| example.process.wait());
    assert!(status.unwrap().success());
}
