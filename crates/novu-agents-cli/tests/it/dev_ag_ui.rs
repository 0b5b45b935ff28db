//! `dev --ag-ui`, with the user played over the emulator's controls.

use serde_json::{Value, json};
use tokio::process::Child;

use crate::model::{Model, NOTICE};
use crate::support::{Output, closed_port, finish, novu_agents};

const DEV: [&str; 5] = ["dev", "--port", "0", "--secret-key", "made-up"];

struct Dev {
    process: Child,
    url: String,
    conversation: String,
}

impl Dev {
    async fn start(endpoint: &str) -> Self {
        let mut command = novu_agents(&DEV);
        command.args(["--json", "--ag-ui", endpoint]).env("NOVU_AG_UI_HEADER_X_TEAM", "shop");
        // A developer's own settings must not reach the playground's agent.
        command.env("NOVU_SECRET_KEY", "a-real-key").env("NOVU_AGENTS_STORE", "no such store");
        let mut process = command.spawn().unwrap();
        let novu: Value = serde_json::from_str(&Output::of(process.stdout.take()).after("").await).unwrap();
        let conversation = format!("conversations/{}", novu["conversationId"].as_str().unwrap());
        Self { process, url: novu["url"].as_str().unwrap().into(), conversation }
    }

    async fn control(&self, path: &str, body: Option<Value>) -> Value {
        let (http, url) = (
            reqwest::Client::builder().no_proxy().build().unwrap(),
            format!("{}/_emulator/{path}", self.url),
        );
        let request = match body {
            Some(body) => http.post(url).json(&body),
            None => http.get(url),
        };
        let response = request.header("authorization", "ApiKey made-up").send().await.unwrap();
        response.error_for_status().unwrap().json().await.unwrap()
    }

    /// The conversation's last message, once the action's turn has ended.
    async fn act(&self, action: Value) -> Value {
        let delivery = self.control(&format!("{}/actions", self.conversation), Some(action)).await;
        self.control(&format!("deliveries/{}/wait", delivery["id"]), None).await;
        self.control(&self.conversation, None).await["messages"].as_array().unwrap().last().unwrap().clone()
    }
}

#[tokio::test]
async fn a_user_approves_the_endpoints_tool() {
    let mut model = Model::start().await;
    let dev = Dev::start(&model.url).await;
    let (card, ()) = tokio::join!(dev.act(json!({"type": "say", "text": "Refund order 88"})), async {
        let run = model.next().await;
        assert_eq!(run.headers["x-team"], "shop");
        run.ask_to_refund();
    });
    assert!(card["card"].to_string().contains("refund"), "{card}");
    let (answer, ()) =
        tokio::join!(dev.act(json!({"type": "approve"})), async { model.next().await.refund_as_approved() });
    assert_eq!(answer["markdown"], "Refunded.");
}

#[tokio::test]
async fn the_terminal_says_why_a_turn_failed() {
    let port = closed_port();
    let mut dev = Dev::start(&format!("http://{}/agent", port.local_addr().unwrap())).await;
    assert_eq!(dev.act(json!({"type": "say", "text": "Hello"})).await["markdown"], NOTICE);
    let cause = Output::of(dev.process.stderr.take()).after("cannot be reached").await;
    assert!(cause.contains("Check that it is running"), "{cause}");
}

#[tokio::test]
async fn it_announces_the_page_and_the_endpoint_without_its_query() {
    let model = Model::start().await;
    let mut dev = novu_agents(&DEV).args(["--ag-ui", &format!("{}/?key=hush", model.url)]).spawn().unwrap();
    let mut output = Output::of(dev.stdout.take());
    let page = output.after("The playground is at ").await;
    output.after("Ctrl-C").await;
    assert!(output.text.contains(&model.url) && !output.text.contains("hush"), "{}", output.text);
    let page = reqwest::Client::builder().no_proxy().build().unwrap().get(page).send().await.unwrap();
    assert!(page.text().await.unwrap().contains("<html"));
}

#[tokio::test]
async fn flags_that_do_not_go_together_are_bad_usage() {
    let model = Model::start().await;
    for flags in
        [&["--ag-ui", &model.url, "--bridge", &model.url][..], &["--overlap", "merge"], &["--timeout", "5"]]
    {
        let run = finish(novu_agents(&DEV).args(flags), "").await;
        assert!(run.code == 2 && run.stderr.contains("--ag-ui"), "{}", run.stderr);
    }
}
