use novu_agents_emulator::{Emulator, Fault};
use serde_json::json;

use super::{RELEASES, assert_in_order, command, run, succeed};
use crate::support::finish;

#[tokio::test]
async fn an_agent_is_created_changed_linked_and_deleted() {
    let novu = Emulator::start().await.unwrap();
    succeed(&novu, "agents create sales --name Sales+desk").await;
    succeed(&novu, "agents update sales --active false").await;
    assert_eq!(novu.requests().pop().unwrap().body, json!({"active": false}));
    succeed(&novu, "agents update sales --description Quotes --subscriber-access open").await;
    succeed(&novu, "agents set-bridge sales https://sales.example/novu").await;
    let shown = succeed(&novu, "agents show sales").await.stdout;
    assert_in_order(
        &shown,
        &["Sales desk", "Quotes", "inactive", "bridge https://sales.example/novu", "access open"],
    );

    let link = succeed(&novu, "agents link sales slack-helpdesk --json").await.json();
    let id = link["id"].as_str().unwrap();
    assert_in_order(
        &succeed(&novu, "agents links sales").await.stdout,
        &["LINK", &format!("{id} slack-helpdesk slack")],
    );
    let table = succeed(&novu, "agents list").await.stdout;
    assert_in_order(&table, &["IDENTIFIER", "sales self-hosted inactive slack Sales desk", "helpdesk"]);
    succeed(&novu, &format!("agents unlink sales {id}")).await;
    assert_eq!(succeed(&novu, "agents links sales --json").await.json(), json!([]));

    assert_eq!(succeed(&novu, "agents delete sales --json").await.json(), json!({"deleted": "sales"}));
    let gone = run(&novu, "agents show sales --json").await;
    assert_eq!((gone.code, &gone.json()["error"]["kind"]), (1, &json!("not_found")));
}

#[tokio::test]
async fn the_tools_are_all_some_or_none() {
    let novu = Emulator::start().await.unwrap();
    for (index, (flags, count)) in
        [("", 8), (" --tool read --tool grep,glob", 3), (" --no-tools", 0)].iter().enumerate()
    {
        succeed(&novu, &format!("agents create a{index} --provider novu-anthropic{flags}")).await;
        assert_eq!(
            novu.requests().pop().unwrap().body["managedRuntime"]["tools"].as_array().unwrap().len(),
            *count
        );
    }
}

#[tokio::test]
async fn a_changed_identifier_warns_and_an_unsure_create_is_not_resent() {
    let novu = Emulator::start().await.unwrap();
    let second = run(&novu, "agents create helpdesk --json").await;
    assert_in_order(
        &second.stderr,
        &["warning:", "was taken", second.json()["identifier"].as_str().unwrap()],
    );
    novu.inject(Fault::DropResponse);
    let unsure = run(&novu, "agents create sales --json").await;
    assert_eq!(
        (unsure.code, &unsure.json()["error"]["outcome"], novu.request_count()),
        (1, &json!("unknown"), 2)
    );
}

#[tokio::test]
async fn a_providers_key_comes_from_the_environment_and_a_bad_one_is_not_stored() {
    let novu = Emulator::start().await.unwrap();
    let create = async |key| {
        finish(command(&novu, "agents create a --provider anthropic").env("NOVU_PROVIDER_KEY", key), "").await
    };
    let (none, bad) = (create("").await, create("sk-invalid-1").await);
    assert_eq!((none.code, bad.code), (1, 1));
    assert_in_order(&none.stderr, &["NOVU_PROVIDER_KEY is not set"]);
    assert_in_order(&bad.stderr, &["The provider `anthropic` answered 401"]);
    let (good, again) = (create("sk-good").await, create("sk-other").await);
    assert_eq!((good.code, good.stderr.as_str(), again.code), (0, "", 0));
    assert_in_order(&again.stderr, &["keeps its own key"]);
    assert!([bad, good, again].iter().all(|run| !format!("{}{}", run.stdout, run.stderr).contains("sk-")));
}

#[tokio::test]
async fn bad_usage_sends_nothing() {
    let novu = Emulator::start().await.unwrap();
    for line in [
        "agents create",
        "agents create a --model m",
        "agents create --file agent.toml --name A",
        "agents create a --provider anthropic --api-key k",
        "agents update helpdesk",
        "agents set-bridge helpdesk",
        "agents link helpdesk",
        "conversations list --status reopened",
        "skills upload",
        "skills upload --repo o/r",
    ] {
        assert_eq!((run(&novu, line).await.code, novu.request_count()), (2, 0), "{line}");
    }
}

#[tokio::test]
async fn a_token_acts_on_the_environment_that_the_flag_names() {
    for release in RELEASES {
        let novu = Emulator::builder().release(release).start().await.unwrap();
        let own = succeed(&novu, "agents show helpdesk --json").await.json()["environmentId"].clone();
        let (own, other) = (own.as_str().unwrap(), &*"f".repeat(24));
        for (flag, variable, code) in [(own, other, 0), (other, own, 1)] {
            let mut show = command(&novu, &format!("agents show helpdesk --environment-id {flag}"));
            show.env_remove("NOVU_SECRET_KEY").env("NOVU_BEARER_TOKEN", novu.dashboard_token());
            assert_eq!(finish(show.env("NOVU_ENVIRONMENT_ID", variable), "").await.code, code);
        }
    }
}
