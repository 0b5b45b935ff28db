use novu_agents_emulator::Emulator;
use serde_json::json;

use super::{assert_in_order, command, run, succeed};
use crate::support::finish;

const PINNED: &str = include_str!("../../fixtures/agent.toml");

#[tokio::test]
async fn the_first_format_opens_however_it_was_saved() {
    let windows = format!("\u{feff}{}", PINNED.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [PINNED.into(), windows.into_bytes(), utf16, PINNED.replace('\n', "\r").into_bytes()] {
        let novu = Emulator::start().await.unwrap();
        finish(command(&novu, "agents create --file -").env("NOVU_PROVIDER_KEY", "sk-one"), bytes).await;
        let mut requests = novu.requests();
        let (mut agent, connector) = (requests.pop().unwrap().body, requests.pop().unwrap().body);
        assert_eq!(
            json!([connector["name"], connector["credentials"]]),
            json!(["Shop", {"apiKey": "sk-one"}])
        );
        assert_eq!(agent["managedRuntime"]["integrationId"].take().as_str().unwrap().len(), 24);
        let runtime = json!({
            "providerId": "anthropic", "integrationId": null, "model": "claude-sonnet-4-6",
            "systemPrompt": "Be brief.\nBe kind.\n", "tools": ["read", "web_search"], "mcpServers": ["linear", "notion"],
            "skills": [{"type": "anthropic", "skillId": "pdf"}, {"type": "custom", "skillId": "skill_01", "version": "3"}],
        });
        let expected = json!({
            "name": "Café orders", "identifier": "orders", "description": "Takes orders.",
            "runtime": "managed", "managedRuntime": runtime,
        });
        assert_eq!(agent, expected);
    }
}

#[tokio::test]
async fn a_mistake_gets_its_line_and_nothing_is_sent() {
    let novu = Emulator::start().await.unwrap();
    let many = String::from_iter((0..64).map(|index| format!("\"s{index}\",")));
    for (from, to, line, words, rule) in [
        ("\"orders\"", "orders", 3, "", "toml-syntax"),
        ("\"orders\"", "“orders”", 3, "curly quotes", "toml-syntax"),
        ("model =", "modle =", 9, "`modle`", "unknown-field"),
        ("connector = \"Shop\"", "api_key = \"sk-secret\"", 8, "NOVU_PROVIDER_KEY", "unknown-field"),
        ("connector = \"Shop\"", "api_key = sk-secret", 8, "", "toml-syntax"),
        ("[\"read\", \"web_search\"]", "\"read\"", 14, "expected a sequence", "wrong-type"),
        ("\"notion\"", "5", 17, "expected a string", "wrong-type"),
        ("provider = \"anthropic\"", "", 6, "`provider`", "required"),
        ("\"orders\"", "\"my orders\"", 3, "identifier must be", "agent-identifier"),
        ("\"notion\"", "\"linear\"", 17, "managed.mcp_servers[1]", "mcp-duplicate"),
        ("\"linear\",", &many, 15, "65 servers", "mcp-max-count"),
        ("anthropic:pdf", "pdf", 19, "TYPE:ID", "skill-reference"),
    ] {
        let mut create = command(&novu, "agents create --file -");
        let refused = finish(create.env("NOVU_PROVIDER_KEY", "sk-one"), PINNED.replace(from, to)).await;
        assert_in_order(
            &refused.stderr,
            &[&format!("error: standard input:{line}: "), words, &format!("[{rule}]")],
        );
        assert!(refused.code == 1 && !refused.stderr.contains("sk-secret"), "{}", refused.stderr);
    }
    let latin = finish(&mut command(&novu, "agents create --file - --json"), b"\nname = \"Caf\xe9\"").await;
    assert_eq!(latin.json()["error"]["violations"][0]["path"], "standard input:2");
    assert_eq!(novu.request_count(), 0);
}

#[tokio::test]
async fn a_mistyped_tool_warns_at_its_line() {
    let novu = Emulator::start().await.unwrap();
    let checked =
        finish(&mut command(&novu, "agents create --check --file -"), PINNED.replace("web_s", "webs")).await;
    assert_eq!((checked.code, novu.request_count()), (0, 0));
    assert_in_order(&checked.stderr, &["warning: standard input:14:", "`websearch`"]);
}

#[tokio::test]
async fn each_template_makes_an_agent_and_replaces_no_file() {
    let novu = Emulator::start().await.unwrap();
    for template in ["customer-support", "internal-operations", "onboarding"] {
        let folder = tempfile::tempdir().unwrap();
        let there = async |line: &str| finish(command(&novu, line).current_dir(&folder), "").await;
        assert_eq!(there(&format!("agents init --template {template}")).await.code, 0);
        let again = there("agents init --template customer-support").await;
        assert!(again.code == 1 && again.stderr.contains("exists already"));
        let created = there("agents create --file agent.toml --json").await;
        assert_eq!(
            json!([created.json()["identifier"], created.json()["runtime"], created.stderr]),
            json!([template, "managed", ""])
        );
    }
    assert_eq!(run(&novu, "agents init --template other").await.code, 2);
}

#[tokio::test]
async fn a_draft_is_a_file_that_create_takes() {
    let novu = Emulator::start().await.unwrap();
    let draft = succeed(&novu, "agents draft Triage+Linear+issues+as+a+PDF").await.stdout;
    let created = finish(&mut command(&novu, "agents create --file -"), draft).await;
    assert_eq!(created.code, 0, "{}", created.stderr);
    let runtime = &novu.requests().pop().unwrap().body["managedRuntime"];
    assert_eq!(
        json!([runtime["mcpServers"], runtime["skills"]]),
        json!([["linear"], [{"type": "anthropic", "skillId": "pdf"}]])
    );
}
