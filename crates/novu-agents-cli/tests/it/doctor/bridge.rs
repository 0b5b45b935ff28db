use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, Redirect};
use axum::routing::{any, get};
use axum::{Json, Router};
use novu_agents_emulator::{Emulator, Release};
use novu_agents_protocol::signature::verify;
use serde_json::json;

use super::{Report, bridge, doctor, healthy, mount, serve};
use crate::manage::{RELEASES, succeed};
use crate::support::closed_port;

async fn with_bridge(novu: &Emulator, url: &str) -> Report {
    succeed(novu, &format!("agents set-bridge helpdesk {url}")).await;
    doctor(novu, "helpdesk").await
}

#[tokio::test]
async fn a_bridge_that_is_down_or_is_anothers_is_a_problem() {
    for release in RELEASES {
        let (novu, _) = healthy(release).await;
        let socket = closed_port();
        let down =
            with_bridge(&novu, &format!("http://{}/novu?token=private", socket.local_addr().unwrap())).await;
        down.assert_only_problem("bridge", &["/novu does not answer", "Start your agent"]);
        assert!(!json!(down.findings).to_string().contains("private"));

        let other_key = mount(bridge(&novu, "helpdesk", "another-key").0).await;
        with_bridge(&novu, &other_key).await.assert_only_problem("bridge", &["has another secret key"]);

        let other_agent = mount(bridge(&novu, "sales", novu.secret_key()).0).await;
        with_bridge(&novu, &other_agent)
            .await
            .assert_only_problem("bridge", &["does not serve it, only `sales`"]);
        let no_path = other_agent.trim_end_matches("/api/novu");
        with_bridge(&novu, no_path).await.assert_only_problem("bridge", &["answers 404", "needs the path"]);
    }
}

#[tokio::test]
async fn the_dev_bridge_counts_only_while_it_is_active() {
    for release in RELEASES {
        let (novu, _) = healthy(release).await;
        let dev = mount(bridge(&novu, "helpdesk", "another-key").0).await;
        succeed(&novu, &format!("agents set-bridge helpdesk --dev-url {dev}")).await;
        assert_eq!(doctor(&novu, "helpdesk").await.code, 0);
        succeed(&novu, "agents set-bridge helpdesk --dev-active true").await;
        let report = doctor(&novu, "helpdesk").await;
        report.assert_only_problem("bridge", &[&dev, "another secret key"]);
        report.assert_has("dev-bridge", "note", &["--dev-active false"]);
    }
}

#[tokio::test]
async fn what_stands_in_front_of_a_bridge_is_named() {
    let (novu, _) = healthy(Release::Later).await;
    let to_bridge = |uri: Uri| format!("/bridge?{}", uri.query().unwrap());
    let routes = Router::new()
        .nest_service("/bridge", bridge(&novu, "helpdesk", novu.secret_key()).0)
        .route("/repeats", any(async move |uri| Redirect::temporary(&to_bridge(uri))))
        .route("/moved", any(async move |uri| Redirect::to(&to_bridge(uri))))
        .route("/sign-in", any(async || StatusCode::UNAUTHORIZED))
        .route("/tunnel", any(async || StatusCode::BAD_GATEWAY))
        .route("/page", any(async || Html("<p>Welcome</p>")))
        .route("/get-only", get(async || Json(json!({"agents": [{"agentId": "helpdesk"}]}))))
        .route("/hangs", any(std::future::pending::<()>));
    let origin = serve(routes).await;
    assert_eq!(with_bridge(&novu, &format!("{origin}/repeats")).await.code, 0);
    for (path, words) in [
        ("moved", "redirects with 303"),
        ("sign-in", "past any authentication"),
        ("tunnel", "answers 502"),
        ("page", "names no agent"),
        ("get-only", "refuses an event with 405"),
    ] {
        with_bridge(&novu, &format!("{origin}/{path}")).await.assert_only_problem("bridge", &[words]);
    }
    succeed(&novu, &format!("agents set-bridge helpdesk {origin}/hangs")).await;
    doctor(&novu, "helpdesk --timeout 3").await.assert_only_problem("bridge", &["timed out"]);
}

/// Novu's framework picks the agent by the query, and would post an error for an event that it does not know.
#[tokio::test]
async fn novus_framework_is_given_no_event_for_an_agent_of_its_own() {
    let (novu, _) = healthy(Release::Later).await;
    for (key, level) in [(Some(novu.secret_key()), "ok"), (Some("another-key"), "problem"), (None, "warning")]
    {
        let seen = Arc::new(Mutex::new(String::new()));
        let (log, key) = (seen.clone(), key.map(String::from));
        let framework = async move |Query(query): Query<HashMap<String, String>>,
                                    headers: HeaderMap,
                                    body: String| {
            log.lock().unwrap().push_str(&format!("{query:?} {headers:?} {body}"));
            let signature = headers["novu-signature"].to_str().ok();
            if key.is_some_and(|key| verify(&key, signature, body.as_bytes(), None).is_err()) {
                return (StatusCode::UNAUTHORIZED, Json(json!({"code": "SignatureMismatchError"})));
            }
            match query.get("agentId") {
                None => (StatusCode::OK, Json(json!({"workflows": [], "agents": [{"agentId": "helpdesk"}]}))),
                Some(_) => (StatusCode::NOT_FOUND, Json(json!({"error": "No such agent"}))),
            }
        };
        let origin = serve(Router::new().fallback(framework)).await;
        with_bridge(&novu, &format!("{origin}/?agentId2=kept&action=old")).await.assert_has(
            "bridge",
            level,
            &["key"],
        );
        let seen = seen.lock().unwrap();
        assert!(seen.contains("kept") && !seen.contains(r#""old""#), "{seen}");
        assert!(!seen.contains(r#""agentId": "helpdesk""#) && !seen.contains(novu.secret_key()), "{seen}");
    }
}
