//! `serve`, between the emulator and an AG-UI endpoint on loopback.

mod mistakes;
#[cfg(unix)]
#[path = "../../../../../tests/postgres/server.rs"]
mod postgres;
#[cfg(unix)]
mod stopping;

use novu_agents_emulator::{Emulator, Release, UserAction};
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::model::{Model, NOTICE, texts_after};
use crate::support::{Output, closed_port, finish, novu_agents};

struct Serve {
    process: Child,
    log: Output,
    url: String,
}

fn command(novu: &Emulator, args: &[&str]) -> Command {
    let mut command = novu_agents(&["serve"]);
    command.args(args).env("NOVU_SECRET_KEY", novu.secret_key()).env("NOVU_API_URL", novu.url());
    command
}

fn command_for(novu: &Emulator, endpoint: &str, flags: &[&str]) -> Command {
    command(novu, &[&["--ag-ui", endpoint, "--agent", novu.agent_id(), "--port", "0"], flags].concat())
}

impl Serve {
    async fn start(novu: &Emulator, endpoint: &str, flags: &[&str]) -> Self {
        Self::spawn(novu, &mut command_for(novu, endpoint, flags)).await
    }

    async fn spawn(novu: &Emulator, command: &mut Command) -> Self {
        let mut process = command.spawn().unwrap();
        let mut log = Output::of(process.stderr.take());
        let url = log.after("listening on ").await;
        novu.set_bridge_url(novu.agent_id(), &format!("{url}/api/novu")).unwrap();
        Self { process, log, url }
    }

    async fn crash(mut self) -> String {
        self.process.kill().await.unwrap();
        self.log.whole().await
    }
}

#[tokio::test]
async fn an_approval_resumes_once_after_a_crash_with_no_store() {
    for release in [Release::V3_19, Release::default()] {
        let novu = Emulator::builder().release(release).start().await.unwrap();
        let (user, mut model) = (novu.user(), Model::start().await);
        let first = Serve::start(&novu, &model.url, &[]).await;
        let asked = user.say("Refund order 88").unwrap();
        let run = model.next().await;
        run.assert_only_message("Refund order 88");
        run.ask_to_refund();
        asked.wait().await.unwrap();
        first.crash().await;

        let _second = Serve::start(&novu, &model.url, &[]).await;
        let approved = user.approve().unwrap();
        model.next().await.refund_as_approved();
        let texts = texts_after(&novu, approved).await;
        assert_eq!(texts.last().unwrap(), "Refunded.");
        let again = user.act(UserAction::Approve { approval_id: Some("c1".into()) }).unwrap();
        assert_eq!(texts_after(&novu, again).await, texts);
        assert!(model.is_idle());
    }
}

#[tokio::test]
async fn it_takes_the_agent_from_its_file_and_the_port_from_the_host() {
    let (novu, mut model) =
        (Emulator::builder().agent_id("shop").start().await.unwrap(), Model::start().await);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("agent.toml"), "name = 'Shop'\nidentifier = 'shop'\n").unwrap();
    let mut command = command(&novu, &["--ag-ui", &model.url, "--host", "127.0.0.1"]);
    let serve = Serve::spawn(&novu, command.current_dir(&folder).env("PORT", "0")).await;
    assert!(!serve.url.ends_with(":4000"), "{}", serve.url);

    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let health = http.get(format!("{}/health", serve.url)).send().await.unwrap().error_for_status().unwrap();
    assert_eq!(health.json::<Value>().await.unwrap()["status"], "ok");
    assert_eq!(http.post(&serve.url).body("{}").send().await.unwrap().status(), 401);

    let said = novu.user().say("Hello").unwrap();
    model.next().await.answer("Hi.");
    assert_eq!(texts_after(&novu, said).await, ["Hi."]);
}

#[tokio::test]
async fn headers_reach_the_endpoint_and_the_log_shows_no_secret_and_no_control_character() {
    let (novu, mut model) = (Emulator::start().await.unwrap(), Model::start().await);
    let mut command = command_for(&novu, &format!("{}/agent?code=hush-in-the-query", model.url), &[]);
    command.env("NOVU_AG_UI_HEADER_AUTHORIZATION", "Bearer hush-in-a-token");
    let serve = Serve::spawn(&novu, command.env("NOVU_AG_UI_HEADER_X_API_KEY", "hush-in-a-key")).await;

    let said = novu.user().say("Hello").unwrap();
    let run = model.next().await;
    assert_eq!(run.uri, "/agent?code=hush-in-the-query");
    assert_eq!(run.headers["authorization"], "Bearer hush-in-a-token");
    assert_eq!(run.headers["x-api-key"], "hush-in-a-key");
    let cause = "bad hush-in-a-token hush-in-a-key hush-in-the-query \u{1b}[2J\u{202e}\r\nINFO forged";
    run.send(json!({"type": "RUN_ERROR", "message": cause}));
    assert_eq!(texts_after(&novu, said).await, [NOTICE]);

    let log = serve.crash().await;
    assert!(log.contains("(headers: authorization, x-api-key)") && log.contains("INFO forged"), "{log}");
    for hidden in ["hush", novu.secret_key(), "\u{1b}", "\u{202e}", "\r", "\nINFO forged"] {
        assert!(!log.contains(hidden), "{hidden:?} is in {log}");
    }
}

#[tokio::test]
async fn an_endpoint_that_is_down_fails_the_turn_with_its_cause_until_it_is_back() {
    let (novu, port) = (Emulator::start().await.unwrap(), closed_port());
    let endpoint = format!("http://{}", port.local_addr().unwrap());
    let mut serve = Serve::start(&novu, &endpoint, &[]).await;
    assert_eq!(texts_after(&novu, novu.user().say("Hello").unwrap()).await, [NOTICE]);
    serve.log.after(&format!("The AG-UI endpoint at {endpoint} cannot be reached")).await;
    let line = serve.log.text.lines().last().unwrap();
    assert!(line.contains("ERROR") && line.contains(novu.conversation_id()), "{line}");

    let mut model = Model::on(port.listen(8).unwrap());
    let said = novu.user().say("Anyone?").unwrap();
    model.next().await.answer("I am back.");
    assert_eq!(texts_after(&novu, said).await, [NOTICE, "I am back."]);
}

#[tokio::test]
async fn either_time_limit_ends_a_silent_run() {
    for (flag, cause) in [("--timeout", "sent nothing for 300ms"), ("--turn-deadline", "deadline")] {
        let (novu, model) = (Emulator::start().await.unwrap(), Model::start().await);
        let mut serve = Serve::start(&novu, &model.url, &[flag, "0.3"]).await;
        assert_eq!(texts_after(&novu, novu.user().say("Hello").unwrap()).await, [NOTICE]);
        serve.log.after(cause).await;
    }
}

#[tokio::test]
async fn with_overlap_interrupt_a_new_message_cancels_the_request() {
    let (novu, mut model) = (Emulator::start().await.unwrap(), Model::start().await);
    let _serve = Serve::start(&novu, &model.url, &["--overlap", "interrupt"]).await;
    novu.user().say("Order 88").unwrap();
    let first = model.next().await;
    let said = novu.user().say("No, 89").unwrap();
    first.cancelled().await;
    let second = model.next().await;
    let seen = json!(second.contents()).to_string();
    assert!(seen.contains("Order 88") && seen.contains("No, 89"), "{seen}");
    second.answer("It has shipped.");
    assert_eq!(texts_after(&novu, said).await, ["It has shipped."]);
}

#[tokio::test]
async fn it_passes_on_the_bridges_warnings() {
    let (novu, model) = (Emulator::start().await.unwrap(), Model::start().await);
    let mut command = command_for(&novu, &model.url, &[]);
    let mut serve = Serve::spawn(&novu, command.env("NOVU_SECRET_KEY", "another-key")).await;
    novu.user().say("Hello").unwrap();
    serve.log.after("WARN the bridge refused a request. The signature does not match").await;
    assert!(model.is_idle());
}

#[tokio::test]
async fn the_doctor_finds_it_well() {
    let (novu, model) = (Emulator::start().await.unwrap(), Model::start().await);
    let _serve = Serve::start(&novu, &model.url, &[]).await;
    let mut doctor = novu_agents(&["doctor", "helpdesk", "--json"]);
    doctor.env("NOVU_SECRET_KEY", novu.secret_key()).env("NOVU_API_URL", novu.url());
    let report = finish(&mut doctor, "").await.json();
    let is_well = |finding: &Value| finding["check"] == "bridge" && finding["level"] == "ok";
    assert!(report["findings"].as_array().unwrap().iter().any(is_well), "{report}");
}
