//! `doctor`.

mod agent;
mod bridge;
mod server;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use novu_agents::{Agent, Bridge, Client};
use novu_agents_emulator::{Emulator, Release};
use serde_json::Value;
use tokio::net::TcpListener;

use crate::manage::{run, succeed};

/// Serves until the test's runtime ends, and returns the origin.
async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    origin
}

/// One of our own bridges, with the count of the handlers that have run.
fn bridge(novu: &Emulator, agent: &str, key: &str) -> (Bridge, Arc<AtomicUsize>) {
    let runs = Arc::new(AtomicUsize::new(0));
    let counted = runs.clone();
    let agent = Agent::new(agent).on_message(move |_| {
        counted.fetch_add(1, Ordering::SeqCst);
        async { Ok("Hello") }
    });
    let client = Client::builder().api_url(novu.url()).secret_key(key).bypass_proxy().build().unwrap();
    (Bridge::builder([agent]).client(client).finish_before_response(true).build().unwrap(), runs)
}

async fn mount(bridge: Bridge) -> String {
    format!("{}/api/novu", serve(Router::new().nest_service("/api/novu", bridge)).await)
}

/// A Novu whose agent `helpdesk` is well, and that agent's count of handlers run.
async fn healthy(release: Release) -> (Emulator, Arc<AtomicUsize>) {
    let novu = Emulator::builder().release(release).start().await.unwrap();
    novu.switch(|switches| switches.loopback_bridges = true);
    let (bridge, runs) = bridge(&novu, "helpdesk", novu.secret_key());
    succeed(&novu, &format!("agents set-bridge helpdesk {}", mount(bridge).await)).await;
    (novu, runs)
}

struct Report {
    code: i32,
    findings: Vec<Value>,
}

impl Report {
    fn of(finished: crate::support::Finished) -> Self {
        let json = finished.json();
        assert_eq!((json["ok"] == true, finished.stderr.as_str()), (finished.code == 0, ""));
        let findings = json["findings"].as_array().unwrap().clone();
        for finding in &findings {
            assert_eq!(finding["fix"].is_string(), finding["level"] != "ok", "{finding}");
        }
        Self { code: finished.code, findings }
    }

    /// Some finding of this check and level has all of `words`, in its message or its fix.
    #[track_caller]
    fn assert_has(&self, check: &str, level: &str, words: &[&str]) {
        let fits = |finding: &Value| {
            let text = format!("{} {}", finding["message"], finding["fix"]);
            finding["check"] == check
                && finding["level"] == level
                && words.iter().all(|word| text.contains(word))
        };
        assert!(
            self.findings.iter().any(fits),
            "no {level} of {check} with {words:?} in {:#?}",
            self.findings
        );
    }

    #[track_caller]
    fn assert_only_problem(&self, check: &str, words: &[&str]) {
        self.assert_has(check, "problem", words);
        let problems = self.findings.iter().filter(|finding| finding["level"] == "problem").count();
        assert_eq!((self.code, problems), (1, 1), "{:#?}", self.findings);
    }
}

async fn doctor(novu: &Emulator, arguments: &str) -> Report {
    Report::of(run(novu, format!("doctor --json {arguments}").trim_end()).await)
}
