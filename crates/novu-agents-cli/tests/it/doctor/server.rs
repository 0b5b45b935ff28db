use axum::extract::Request;
use axum::http::StatusCode;
use axum::{Json, Router};
use novu_agents_emulator::{Emulator, Release};
use serde_json::{Value, json};

use super::{Report, bridge, doctor, healthy, mount, serve};
use crate::manage::{RELEASES, assert_in_order, command, succeed};
use crate::support::finish;

#[tokio::test]
async fn each_generation_shows_its_features() {
    let report = doctor(&healthy(Release::V3_19).await.0, "").await;
    report.assert_has("release", "note", &["of release 3.19"]);
    report.assert_has("ingest", "note", &["is off", "IS_AGENT_EVENT_PROTOCOL_ENABLED=true"]);
    report.assert_has("web-chat", "note", &["has web chat", "IS_AGENT_WEB_CHAT_ENABLED=true"]);
    report.assert_has("conversations", "note", &["no conversation routes"]);
    assert_eq!(report.code, 0);

    let report = doctor(&healthy(Release::Later).await.0, "").await;
    report.assert_has("release", "ok", &["after release 3.19"]);
    report.assert_has("ingest", "ok", &[]);
    report.assert_has("conversations", "ok", &[]);

    let (novu, _) = healthy(Release::V3_19).await;
    novu.switch(|switches| switches.ingest = true);
    doctor(&novu, "").await.assert_has("ingest", "ok", &[]);
}

#[tokio::test]
async fn nothing_is_changed_and_no_handler_runs() {
    for release in RELEASES {
        let (novu, runs) = healthy(release).await;
        let before = novu.request_count();
        let shown = succeed(&novu, "doctor helpdesk").await.stdout;
        assert_in_order(
            &shown,
            &["accepts the secret key", "Agent `helpdesk`", "has the same key", "Found nothing"],
        );
        assert!(!shown.contains(novu.secret_key()));

        let accepted = |status: Option<u16>| status.is_none_or(|status| status < 400);
        let requests = novu.requests().split_off(before);
        let writes = requests.iter().filter(|request| request.method != "GET" && accepted(request.status));
        assert_eq!(Vec::from_iter(writes.map(|request| &request.path)), [""; 0]);
        assert_eq!((runs.load(std::sync::atomic::Ordering::SeqCst), novu.deliveries().len()), (0, 0));
    }
}

#[tokio::test]
async fn a_refused_key_names_the_regions_and_goes_nowhere_else() {
    for release in RELEASES {
        let novu = Emulator::builder().release(release).start().await.unwrap();
        let mut wrong = command(&novu, "doctor --json");
        let report = Report::of(finish(wrong.env("NOVU_SECRET_KEY", "another-key"), "").await);
        report.assert_only_problem("key", &[novu.url(), "refused", "https://eu.api.novu.co"]);
        assert_eq!((report.findings.len(), novu.request_count()), (1, 1));

        let report = Report::of(finish(wrong.env_remove("NOVU_SECRET_KEY"), "").await);
        report.assert_only_problem("key", &["NOVU_SECRET_KEY"]);
    }
}

#[tokio::test]
async fn a_web_page_is_not_taken_for_novu() {
    let novu = Emulator::start().await.unwrap();
    let dashboard = serve(Router::new().fallback(async || axum::response::Html("<p>Sign in</p>"))).await;
    let finished = finish(command(&novu, "doctor --json").env("NOVU_API_URL", dashboard), "").await;
    Report::of(finished).assert_only_problem("server", &["not its dashboard"]);
}

#[tokio::test]
async fn another_environments_id_warns() {
    let (novu, _) = healthy(Release::Later).await;
    let finished =
        finish(command(&novu, "doctor --json").env("NOVU_ENVIRONMENT_ID", "f".repeat(24)), "").await;
    Report::of(finished).assert_has("environment", "warning", &["NOVU_ENVIRONMENT_ID"]);
}

/// A Novu in states that the emulator has no switch for.
async fn scripted(agent: Value, link: Value, environment: Value) -> String {
    serve(Router::new().fallback(async move |request: Request| {
        let data = match request.uri().path() {
            "/v1/agents" => json!([agent]),
            "/v1/environments/me" => environment,
            path if path.ends_with("/integrations") => json!([link]),
            _ => return Err(StatusCode::NOT_FOUND),
        };
        Ok(Json(json!({"data": data})))
    }))
    .await
}

#[tokio::test]
async fn a_plans_limits_and_a_sync_are_found() {
    let novu = Emulator::start().await.unwrap();
    let url = mount(bridge(&novu, "sales", novu.secret_key()).0).await;
    let agent = json!({"identifier": "sales", "active": true, "exceedsPlanLimit": true, "bridgeUrl": url});
    let slack = json!({"identifier": "slack", "providerId": "slack", "channel": "chat", "active": true});
    let link = json!({"integration": slack, "exceedsPlanLimit": true});
    let api = scripted(agent, link, json!({"type": "prod", "bridge": {"url": url}})).await;
    let report = Report::of(finish(command(&novu, "doctor --json").env("NOVU_API_URL", api), "").await);
    report.assert_has("plan", "problem", &["number of agents"]);
    report.assert_has("links", "warning", &["`slack`", "number of channels"]);
    report.assert_has("links", "problem", &["no working channel", "development key"]);
    report.assert_has("sync", "warning", &["`novu sync`", "deletes every code-first workflow"]);
}

#[tokio::test]
async fn a_servers_words_stay_text() {
    let novu = Emulator::start().await.unwrap();
    let agent = json!({"identifier": "a;reboot", "active": false});
    let link =
        json!({"integration": {"identifier": "x\n  ok       forged", "channel": "chat", "active": true}});
    let api = scripted(agent, link, json!({"name": "\u{1b}[2J"})).await;
    let shown = finish(command(&novu, "doctor").env("NOVU_API_URL", api), "").await.stdout;
    assert_in_order(&shown, &["[2J", "Agent `a;reboot`", "agents update AGENT --active true", "forged"]);
    assert!(!shown.contains('\u{1b}') && !shown.contains("\n  ok       forged"), "{shown}");
}
