use novu_agents::Client;
use novu_agents_emulator::Emulator;
use serde_json::json;

use super::{RELEASES, assert_in_order, run, succeed};

#[tokio::test]
async fn the_list_has_what_link_takes_and_no_credential() {
    for release in RELEASES {
        let novu = Emulator::builder().release(release).start().await.unwrap();
        let client = Client::builder()
            .api_url(novu.url())
            .secret_key(novu.secret_key())
            .bypass_proxy()
            .build()
            .unwrap();
        for (provider, channel) in [("telegram", "chat"), ("sendgrid", "email")] {
            let body = json!({
                "providerId": provider, "channel": channel, "identifier": format!("our-{provider}"),
                "name": "Our\nown", "credentials": {"token": "private"},
            });
            client.raw_request("POST", "/v1/integrations", Some(body)).await.unwrap();
        }
        let table = succeed(&novu, "integrations list").await.stdout;
        assert_in_order(&table, &["INTEGRATION", "our-telegram telegram inactive Our own", "agents link"]);
        let listed = succeed(&novu, "integrations list --json").await;
        for left_out in ["sendgrid", "anthropic", "private"] {
            assert!(!table.contains(left_out) && !listed.stdout.contains(left_out), "{left_out}");
        }

        succeed(&novu, "agents create sales").await;
        assert!(listed.stdout.contains("slack-helpdesk"));
        for integration in listed.json().as_array().unwrap() {
            succeed(&novu, &format!("agents link sales {}", integration["identifier"].as_str().unwrap()))
                .await;
        }
    }
}

#[tokio::test]
async fn a_refused_url_provider_or_integration_names_the_next_step() {
    for release in RELEASES {
        let novu = Emulator::builder().release(release).start().await.unwrap();
        for (line, steps) in [
            (
                "agents set-bridge helpdesk http://127.0.0.1:4000/novu",
                &["tunnel", "NOVU_SAFE_OUTBOUND_ALLOW"][..],
            ),
            ("agents set-bridge helpdesk --dev-url http://localhost:4000/novu", &["tunnel"]),
            ("agents link helpdesk --provider slack", &["novu-agents integrations list"]),
            ("agents link helpdesk slack", &["novu-agents integrations list"]),
        ] {
            let refused = run(&novu, line).await;
            assert_eq!(refused.code, 1);
            steps.iter().for_each(|step| assert_in_order(&refused.stderr, &[step]));
        }
    }
}
