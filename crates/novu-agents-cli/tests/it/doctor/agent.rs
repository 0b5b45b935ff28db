use super::{bridge, doctor, healthy, mount};
use crate::manage::{RELEASES, succeed};

#[tokio::test]
async fn the_fixes_take_a_new_agent_to_health() {
    for release in RELEASES {
        let (novu, _) = healthy(release).await;
        doctor(&novu, "sales").await.assert_only_problem("agent", &["no agent `sales`", "agents create"]);

        succeed(&novu, "agents create sales").await;
        succeed(&novu, "agents update sales --active false").await;
        let report = doctor(&novu, "sales").await;
        report.assert_has("active", "problem", &["agents update sales --active true"]);
        report.assert_has("links", "problem", &["agents link sales --provider novu-web-chat"]);
        report.assert_has("bridge", "problem", &["agents set-bridge sales URL", "Do not use `novu sync`"]);

        let url = mount(bridge(&novu, "sales", novu.secret_key()).0).await;
        succeed(&novu, "agents update sales --active true").await;
        succeed(&novu, "agents link sales --provider novu-web-chat").await;
        succeed(&novu, &format!("agents set-bridge sales {url}")).await;
        let report = doctor(&novu, "sales").await;
        report.assert_has("access", "ok", &["web chat"]);
        assert_eq!(report.code, 0);

        succeed(&novu, "agents link sales slack-helpdesk").await;
        let report = doctor(&novu, "sales").await;
        report.assert_has(
            "access",
            "warning",
            &["restricted", "agents update sales --subscriber-access open"],
        );
        report.assert_has("links", "note", &["No message has arrived over `slack-helpdesk`"]);
        assert_eq!(report.code, 0);
    }
}

#[tokio::test]
async fn without_an_agent_each_one_is_checked() {
    for release in RELEASES {
        let (novu, _) = healthy(release).await;
        succeed(&novu, "agents create sales").await;
        let report = doctor(&novu, "").await;
        let bridges = report.findings.iter().filter(|finding| finding["check"] == "bridge");
        let levels =
            Vec::from_iter(bridges.map(|finding| [finding["agent"].clone(), finding["level"].clone()]));
        assert_eq!(levels, [["sales", "problem"], ["helpdesk", "ok"]]);
        assert_eq!((report.code, doctor(&novu, "helpdesk").await.code), (1, 0));

        succeed(&novu, "agents delete sales").await;
        succeed(&novu, "agents delete helpdesk").await;
        doctor(&novu, "").await.assert_only_problem("agent", &["has no agents"]);
    }
}

#[tokio::test]
async fn a_managed_agent_needs_a_connector_and_no_bridge() {
    for release in RELEASES {
        let (novu, _) = healthy(release).await;
        succeed(&novu, "agents create research --provider novu-anthropic").await;
        succeed(&novu, "agents link research --provider novu-web-chat").await;
        let report = doctor(&novu, "research").await;
        report.assert_has("connector", "ok", &[]);
        assert_eq!(report.code, 0);
    }
}
