use novu_agents_emulator::Emulator;
use serde_json::{Value, json};

use crate::support::{Answer, Novu, column, send};

const FIRST: &str = "6710f3a00000000000000001";
const SECOND: &str = "6710f3a00000000000000004";

async fn with_token(novu: &Novu, path: &str, environment_id: Option<&str>) -> Answer {
    let request = novu.http.get(format!("{}/v1/{path}", novu.emulator.url()));
    let mut request = request.bearer_auth(novu.emulator.dashboard_token());
    if let Some(id) = environment_id {
        request = request.header("novu-environment-id", id);
    }
    send(request).await
}

#[tokio::test]
async fn a_token_must_name_an_environment_of_its_organisation() {
    let novu = Novu::start().await;
    for path in ["agents", "agents/helpdesk/usage", "environments/me"] {
        let refused = with_token(&novu, path, None).await;
        let errors =
            json!({"environmentId": {"messages": ["environmentId should not be empty"], "value": ""}});
        assert_eq!((refused.status, &refused.body["errors"]), (422, &errors), "{path}");
        let foreign = with_token(&novu, path, Some(SECOND)).await;
        assert_eq!((foreign.status, foreign.message()), (401, "Cannot find environment"));
        assert_eq!(with_token(&novu, path, Some(FIRST)).await.status, 200);
    }
    assert_eq!(with_token(&novu, "agents/usage/conversations", None).await.status, 200);
    assert_eq!(column(&with_token(&novu, "environments", None).await.body, "_id"), json!([FIRST]));
}

#[tokio::test]
async fn a_token_sees_the_integrations_of_a_second_environment_and_a_key_does_not() {
    let novu = Novu::with(Emulator::builder().second_environment(true)).await;
    assert_eq!(column(&with_token(&novu, "environments", None).await.body, "type"), json!(["dev", "prod"]));
    let own = &novu.with_key("GET environments/me", Value::Null).await.body["data"];
    assert_eq!(
        json!([own["_id"], own["name"], own["identifier"]]),
        json!([FIRST, "Development", "emulator-app"])
    );

    let by_key = novu.with_key("GET integrations", Value::Null).await.body;
    assert_eq!(column(&by_key, "_environmentId"), json!([FIRST, FIRST, FIRST]));
    for id in [FIRST, SECOND] {
        let by_token = with_token(&novu, "integrations", Some(id)).await.body;
        assert_eq!(column(&by_token, "_environmentId"), json!([SECOND, SECOND, SECOND, FIRST, FIRST, FIRST]));
    }
    assert_eq!(with_token(&novu, "agents/helpdesk", Some(SECOND)).await.status, 404);
}
