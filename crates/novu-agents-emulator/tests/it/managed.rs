use novu_agents_emulator::{Fault, NewConversation, User};
use serde_json::{Value, json};

use crate::support::{Answer, Novu, column, send};

async fn connector(novu: &Novu, credentials: Value) -> Value {
    let body = json!({"providerId": "anthropic", "kind": "agent", "name": "Claude", "active": true, "credentials": credentials});
    novu.with_key("POST integrations", body).await.body["data"]["_id"].clone()
}

async fn create(novu: &Novu, integration_id: &Value) -> Answer {
    let runtime = json!({
        "providerId": "anthropic", "integrationId": integration_id, "systemPrompt": "Be brief.",
        "tools": ["web_search", "teleport"], "mcpServers": ["linear", "slack", "nothing"],
    });
    novu.with_key(
        "POST agents",
        json!({"name": "R", "identifier": "research", "runtime": "managed", "managedRuntime": runtime}),
    )
    .await
}

/// The agent `research` on the demo credentials, in a Slack conversation.
async fn on_demo() -> (Novu, User) {
    let mut novu = Novu::start().await;
    let integrations = novu.read("integrations").await;
    let mut rows = integrations["data"].as_array().unwrap().iter();
    let demo = rows.find(|row| row["providerId"] == "novu-anthropic" && row["kind"] == "agent").unwrap();
    assert_eq!(create(&novu, &demo["_id"]).await.status, 201);
    novu.conversation_id =
        novu.emulator.open_conversation_with(NewConversation::on("slack").agent_id("research")).unwrap();
    let user = novu.emulator.user_in(&novu.conversation_id);
    (novu, user)
}

async fn script(novu: &Novu, steps: Value) {
    novu.emulator.control("POST", "/agents/research/scripts", Some(json!({"steps": steps}))).await.unwrap();
}

#[tokio::test]
async fn a_managed_agent_keeps_its_configuration() {
    let (novu, _) = on_demo().await;
    let runtime = &novu.read("agents/research").await["data"]["managedRuntime"];
    assert_eq!(
        runtime["tools"],
        json!([{"externalId": "web_search", "name": "web_search", "type": "builtin"}])
    );
    assert_eq!(
        (&runtime["providerId"], &runtime["mcpServers"], runtime.get("consoleUrl")),
        (&json!("novu-anthropic"), &json!([]), None)
    );
    assert_eq!(novu.read("agents").await["data"][0]["managedRuntime"].get("tools"), None);
    assert_eq!(
        novu.read("agents/research/demo-quota").await["data"]["conversations"],
        json!({"count": 1, "limit": 10})
    );

    let patch = "PATCH agents/research/runtime/config";
    assert_eq!(novu.as_dashboard(patch, json!({"tools": ["bash"]})).await.status, 422);
    let config = &novu.as_dashboard(patch, json!({"model": "other", "tools": []})).await.body["data"];
    assert_eq!(
        json!([config["model"], config["systemPrompt"], config["tools"]]),
        json!(["other", "Be brief.", []])
    );

    let own = json!({"integrationId": connector(&novu, json!({"apiKey": "k"})).await});
    for status in [201, 400] {
        assert_eq!(
            novu.as_dashboard("POST agents/research/migrate-runtime", own.clone()).await.status,
            status
        );
    }
}

#[tokio::test]
async fn a_provider_fails_in_its_own_shape() {
    let novu = Novu::start().await;
    assert_eq!(create(&novu, &json!("650000000000000000000009")).await.status, 404);
    assert_eq!(create(&novu, &connector(&novu, json!({})).await).await.status, 422);
    let refused = create(&novu, &connector(&novu, json!({"apiKey": "invalid"})).await).await;
    assert_eq!((refused.status, &refused.body["code"]), (401, &json!("AGENT_RUNTIME_UNAUTHORIZED")));

    let verify = async |provider| {
        novu.with_key("POST agents/verify-credentials", json!({"providerId": provider, "apiKey": "k"})).await
    };
    assert_eq!(verify("anthropic").await.body, json!({"data": {"valid": true}}));
    assert_eq!(verify("anthropic-aws").await.status, 422);
    novu.emulator.inject(Fault::ProviderFailure { status: 429 });
    let limited = verify("anthropic").await;
    assert_eq!(
        (limited.header("retry-after"), &limited.body["providerId"]),
        (Some("1"), &json!("anthropic"))
    );
}

#[tokio::test]
async fn a_draft_names_what_its_prompt_mentions() {
    let novu = Novu::start().await;
    let draft =
        &novu.with_key("POST agents/generate", json!({"prompt": "Triage Linear issues as a PDF"})).await.body
            ["data"];
    assert_eq!(
        json!([draft["identifier"], draft["mcpServers"], draft["skills"]]),
        json!(["triage-linear-agent", ["linear"], [{"skillId": "pdf"}]])
    );
    assert_eq!(novu.with_key("POST agents/generate", json!({"prompt": "short"})).await.status, 422);
}

#[tokio::test]
async fn mcp_servers_are_enabled_replaced_and_disabled() {
    let ((novu, _), path) = (on_demo().await, "agents/research/mcp-servers");
    assert_eq!(column(&novu.read(path).await, "mcpId"), json!(["linear"]));
    for (id, status) in [("linear", 409), ("nothing", 400), ("github", 201)] {
        assert_eq!(novu.as_dashboard(&format!("POST {path}"), json!({"mcpId": id})).await.status, status);
    }
    let replace = async |ids| novu.as_dashboard(&format!("PUT {path}"), json!({"mcpIds": ids})).await;
    assert_eq!((replace(["exa", "nothing"]).await.status, replace(["exa", "exa"]).await.status), (400, 422));
    let replaced = replace(["exa", "slack"]).await.body;
    assert_eq!(
        (column(&replaced, "mcpId"), &replaced["failed"][0]["mcpId"]),
        (json!(["exa"]), &json!("slack"))
    );

    let status = async || {
        novu.read(&format!("{path}/exa/connection?subscriberId=sam")).await["data"]["status"].clone()
    };
    let link =
        novu.as_dashboard(&format!("POST {path}/exa/oauth/url"), json!({"subscriberId": "sam"})).await.body;
    assert_eq!(status().await, "pending_oauth");
    send(novu.http.get(format!("{}?error=no", link["data"]["authorizeUrl"].as_str().unwrap()))).await;
    assert_eq!(status().await, "error");
    assert_eq!(novu.as_dashboard(&format!("DELETE {path}/exa"), Value::Null).await.status, 204);
    assert_eq!(status().await, Value::Null);
}

#[tokio::test]
async fn a_known_title_adds_a_version() {
    let novu = Novu::start().await;
    let id = connector(&novu, json!({"apiKey": "k"})).await;
    let upload = async |source| {
        novu.as_dashboard("POST agents/skills", json!({"integrationId": id, "source": source})).await
    };
    let inline = |content| json!({"type": "inline", "content": content});
    let url = |url| json!({"type": "github-url", "url": url});
    let mut skills = Vec::new();
    for source in [
        inline("\u{feff}---\r\nname: \"acme-pdf\"\r\n---\r\nText"),
        url("https://github.com/acme/skills/tree/main/all/pdf"),
        json!({"type": "github-repo", "repo": "acme/skills", "skills": ["pdf", "csv"]}),
    ] {
        skills.extend(upload(source).await.body["data"]["skills"].as_array().unwrap().clone());
    }
    let seen: Value = skills
        .iter()
        .map(|skill| json!([skill["skillId"] == skills[0]["skillId"], skill["version"]]))
        .collect();
    assert_eq!(seen, json!([[true, "1"], [true, "2"], [true, "3"], [false, "1"]]));
    for source in [
        inline("name: a"),
        inline("---\nname: a"),
        inline("---\n---\nname: a"),
        url("https://github.com/a/b/blob/main/SKILL.md"),
    ] {
        assert_eq!(upload(source).await.status, 400);
    }
}

#[tokio::test]
async fn a_script_pauses_for_an_approval_and_for_a_connection() {
    let (novu, user) = on_demo().await;
    script(
        &novu,
        json!([
            {"type": "stream", "chunks": ["Look", "ing"]},
            {"type": "useTool", "name": "web_search", "output": 3},
            {"type": "askApproval", "name": "bash", "input": {"command": "ls"}},
            {"type": "connectMcp", "mcpId": "linear"},
            {"type": "say", "text": "Filed"},
        ]),
    )
    .await;
    assert_eq!(user.say("Go").unwrap().wait().await.unwrap().outcome.as_deref(), Some("paused"));
    assert_eq!((novu.texts(), novu.conversation().messages[1].edits), (vec!["Looking".to_owned()], 1));
    user.click("Approve").unwrap().wait().await.unwrap();
    assert_eq!(novu.history().iter().filter(|kind| *kind == "toolResult").count(), 2);

    let card = novu.conversation().messages.pop().unwrap().card.unwrap();
    assert_eq!(
        send(novu.http.get(card["children"][0]["children"][0]["url"].as_str().unwrap())).await.status,
        200
    );
    assert_eq!(novu.texts(), ["Looking", "Filed"]);
    assert!(novu.history().contains(&"mcpConnectionResult".to_owned()));
}

#[tokio::test]
async fn a_denial_or_a_failure_ends_a_script() {
    let (novu, user) = on_demo().await;
    let never = json!({"type": "say", "text": "Never"});
    script(&novu, json!([{"type": "askApproval", "name": "bash", "ifDenied": "Fine"}, never])).await;
    script(&novu, json!([{"type": "fail", "message": "Broken"}, never])).await;
    user.say("One").unwrap();
    user.deny().unwrap();
    assert_eq!(user.say("Two").unwrap().wait().await.unwrap().outcome.as_deref(), Some("error"));
    user.say("Three").unwrap();
    let texts = novu.texts();
    assert!(texts.len() == 3 && texts[0] == "Fine" && texts[2].contains("no script"), "{texts:?}");
    assert!(novu.emulator.script("helpdesk", []).unwrap_err().to_string().contains("managed"));
}
