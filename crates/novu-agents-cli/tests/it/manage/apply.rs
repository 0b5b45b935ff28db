use novu_agents_emulator::{Emulator, Fault, Release};
use serde_json::{Value, json};

use super::{RELEASES, assert_in_order, command, succeed};
use crate::support::{Finished, finish};

const SALES: &str = include_str!("../../fixtures/agent-with-bridge.toml");
const MANAGED: &str = include_str!("../../fixtures/agent.toml");

async fn start(release: Release) -> Emulator {
    Emulator::builder().release(release).start().await.unwrap()
}

async fn apply(novu: &Emulator, flags: &str, file: &str) -> Finished {
    let mut apply = command(novu, format!("agents apply --file - {flags}").trim_end());
    finish(apply.env("NOVU_PROVIDER_KEY", "sk-one"), file).await
}

async fn apply_with_token(novu: &Emulator, file: &str) -> Value {
    let mut apply = command(novu, "agents apply --file - --json");
    let finished = finish(apply.env("NOVU_BEARER_TOKEN", novu.dashboard_token()), file).await;
    assert_eq!((finished.code, finished.stderr.as_str()), (0, ""), "{}", finished.stdout);
    finished.json()
}

/// The method and body of each request that is no read.
fn writes(novu: &Emulator) -> Vec<Value> {
    let writes = novu.requests().into_iter().filter(|request| request.method != "GET");
    writes.map(|request| json!([request.method, request.body])).collect()
}

async fn identifiers(novu: &Emulator) -> Value {
    let agents = succeed(novu, "agents list --json").await.json();
    agents.as_array().unwrap().iter().map(|agent| agent["identifier"].clone()).collect()
}

#[tokio::test]
async fn a_file_is_applied_once_and_then_only_its_differences() {
    for release in RELEASES {
        let novu = start(release).await;
        assert_in_order(&apply(&novu, "", SALES).await.stdout, &["Created `sales`", "doctor sales"]);
        let shown = succeed(&novu, "agents show sales").await.stdout;
        assert_in_order(&shown, &["Café sales", "Quotes.", "https://sales.example/api/novu", "access open"]);
        assert_in_order(
            &succeed(&novu, "agents links sales").await.stdout,
            &["novu-web-chat", "slack-helpdesk"],
        );

        let before = writes(&novu).len();
        let again = apply(&novu, "", SALES).await;
        assert_eq!((again.code, again.stdout.as_str()), (0, "`sales` is up to date. Nothing was changed.\n"));
        apply(&novu, "", "name = 'Café sales'\nidentifier = 'sales'").await;
        assert_eq!(writes(&novu).len(), before);

        // Production takes a bridge URL, but not beside a name.
        novu.switch(|switches| switches.production = true);
        let moved = apply(&novu, "--json", &SALES.replace("sales.example", "shop.example")).await.json();
        assert_eq!(
            writes(&novu)[before..],
            [json!(["PATCH", {"bridgeUrl": "https://shop.example/api/novu"}])]
        );
        assert_eq!(
            json!([moved["created"], moved["changed"], moved["agent"]["bridgeUrl"]]),
            json!([false, ["bridge_url"], "https://shop.example/api/novu"])
        );
        assert_eq!(identifiers(&novu).await, json!(["sales", "helpdesk"]));
    }
}

#[tokio::test]
async fn a_failure_midway_says_what_was_done_and_the_next_run_finishes() {
    for release in RELEASES {
        let novu = start(release).await;
        let local = apply(&novu, "", &SALES.replace("https://sales.example", "http://127.0.0.1:4000")).await;
        assert_in_order(&local.stderr, &["Created `sales`, but not all", "error:", "tunnel"]);
        let unknown = apply(&novu, "", &SALES.replace("slack-helpdesk", "slack")).await;
        assert_in_order(
            &unknown.stderr,
            &["Updated `sales` (bridge_url, subscriber_access), but", "integrations list"],
        );
        assert_eq!((local.code, unknown.code), (1, 1));
        assert_eq!(apply(&novu, "", SALES).await.stdout, "Updated `sales` (links).\n");
        assert_eq!(identifiers(&novu).await, json!(["sales", "helpdesk"]));
    }
}

#[tokio::test]
async fn two_runs_at_once_leave_one_agent() {
    for release in RELEASES {
        let novu = start(release).await;
        // The first run's look-up finds nothing, and its creation is held until the second run has ended.
        novu.inject(Fault::Stall);
        novu.inject(Fault::Stall);
        let overtake = async {
            novu.wait_for_requests(1).await;
            novu.release();
            novu.wait_for_requests(2).await;
            let second = apply(&novu, "", SALES).await;
            novu.release();
            second
        };
        let (first, second) = tokio::join!(apply(&novu, "", SALES), overtake);
        assert_in_order(&(second.stdout + &first.stdout), &["Created `sales`", "up to date"]);
        assert_eq!(identifiers(&novu).await, json!(["sales", "helpdesk"]));
    }
}

#[tokio::test]
async fn a_link_that_another_run_makes_first_is_no_failure() {
    let novu = Emulator::start().await.unwrap();
    succeed(&novu, "agents create sales").await;
    // It reads the agent and its links, and then its own link is held.
    (0..3).for_each(|_| novu.inject(Fault::Stall));
    let overtake = async {
        for count in [2, 3] {
            novu.wait_for_requests(count).await;
            novu.release();
        }
        novu.wait_for_requests(4).await;
        succeed(&novu, "agents link sales slack-helpdesk").await;
        novu.release();
    };
    let file = "name = 'sales'\nidentifier = 'sales'\nlinks = ['slack-helpdesk']";
    let (applied, ()) = tokio::join!(apply(&novu, "", file), overtake);
    assert_eq!((applied.code, novu.requests()[3].status), (0, Some(409)), "{}", applied.stderr);
}

#[tokio::test]
async fn create_takes_the_same_keys() {
    let novu = Emulator::start().await.unwrap();
    let created = finish(&mut command(&novu, "agents create --file - --json"), SALES).await.json();
    assert_eq!(created["bridgeUrl"], "https://sales.example/api/novu");
    assert_in_order(&apply(&novu, "", SALES).await.stdout, &["up to date"]);
}

#[tokio::test]
async fn a_mistake_in_a_setting_gets_its_line_and_nothing_is_sent() {
    let novu = Emulator::start().await.unwrap();
    for (file, place, words) in [
        (SALES.replace("https://", ""), ":5:", "full URL"),
        (SALES.replace("api/novu", "api/novu "), ":5:", "no spaces"),
        (SALES.replace("\"open\"", "\"Open\""), ":6:", "`open` or `restricted`"),
        (SALES.replace("slack-helpdesk", " "), ":7:", "links[0] is empty"),
        (format!("{SALES}[managed]\nprovider = 'anthropic'"), ":5:", "no use to a managed agent"),
        (format!("{MANAGED}links = []"), ":20:", "move this key above [managed]"),
    ] {
        let refused = apply(&novu, "", &file).await;
        assert_in_order(&refused.stderr, &[place, words]);
        assert_eq!((refused.code, novu.request_count()), (1, 0));
    }
}

#[tokio::test]
async fn with_a_key_a_managed_agent_says_what_needs_a_token() {
    for release in RELEASES {
        let novu = start(release).await;
        apply(&novu, "", MANAGED).await;
        let before = writes(&novu).len();
        let again = apply(&novu, "--json", MANAGED).await;
        assert_eq!(
            json!([again.code, again.json()["changed"], again.json()["unchecked"]]),
            json!([0, [], ["managed.model", "managed.mcp_servers", "managed.skills"]])
        );
        assert_in_order(&again.stderr, &["could not be compared", "NOVU_BEARER_TOKEN"]);

        let edited = apply(&novu, "", &MANAGED.replace("kind", "firm").replace("Café", "Tea")).await;
        assert_in_order(&edited.stderr, &[":10: managed.system_prompt differs", "NOVU_BEARER_TOKEN"]);
        assert_eq!((edited.code, writes(&novu).len()), (1, before));
    }
}

#[tokio::test]
async fn with_a_token_a_managed_agent_is_changed() {
    for release in RELEASES {
        let novu = start(release).await;
        apply(&novu, "", MANAGED).await;
        assert_eq!(apply_with_token(&novu, MANAGED).await["changed"], json!([]));
        let edits =
            [("4-6", "4-7"), ("kind", "firm"), ("web_search", "grep"), ("@3", "@4"), ("notion", "stripe")];
        let edited = edits.iter().fold(MANAGED.to_owned(), |file, (from, to)| file.replace(from, to));
        let changed = apply_with_token(&novu, &edited).await;
        let keys =
            ["model", "system_prompt", "tools", "skills", "mcp_servers"].map(|key| format!("managed.{key}"));
        assert_eq!(changed["changed"], json!(keys));
        assert_eq!(changed["agent"]["managedRuntime"]["systemPrompt"], "Be brief.\nBe firm.\n");

        let before = writes(&novu).len();
        apply_with_token(&novu, &edited).await;
        // Novu turns `read` on for an agent with skills, whatever its list says.
        apply_with_token(&novu, &edited.replace("\"read\", ", "")).await;
        assert_eq!(writes(&novu).len(), before);
    }
}

#[tokio::test]
async fn what_novu_cannot_change_is_refused() {
    let novu = Emulator::start().await.unwrap();
    apply(&novu, "", MANAGED).await;
    let before = writes(&novu).len();
    for (file, words) in [
        (SALES.replace("\"sales\"", "\"orders\""), "names a managed agent"),
        (MANAGED.replace("\"orders\"", "\"helpdesk\""), "an agent that a bridge runs"),
        (MANAGED.replace("\"anthropic\"", "\"novu-anthropic\""), "managed.provider differs"),
        (MANAGED.replace("Shop", "Other"), "managed.connector is not the one"),
    ] {
        let refused = apply(&novu, "", &file).await;
        assert_in_order(&refused.stderr, &[words, "Novu cannot change that"]);
        assert_eq!((refused.code, writes(&novu).len()), (1, before));
    }
}
