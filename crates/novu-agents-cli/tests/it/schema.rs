use jsonschema::Validator;
use serde_json::{Value, json};

use crate::support::{finish, novu_agents, saying};

/// Building a validator also checks the schema against its draft.
async fn printed(subject: &str) -> Validator {
    let run = finish(&mut novu_agents(&["schema", subject]), "").await;
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    jsonschema::validator_for(&run.json()).unwrap()
}

fn table(text: &str) -> Value {
    toml::from_str(text).unwrap()
}

#[tokio::test]
async fn the_card_and_reply_schemas_tell_right_from_wrong() {
    let (card, reply) = (printed("card").await, printed("reply").await);
    let with_child = |child: &str| json!({"type": "card", "children": [{"type": child}]});
    assert!(card.is_valid(&with_child("divider")) && !card.is_valid(&with_child("chart")));
    let mut request = saying("Hi");
    assert!(reply.is_valid(&request));
    request["reply"]["card"] = with_child("divider");
    assert!(!reply.is_valid(&request));
}

#[tokio::test]
async fn an_unknown_subject_is_bad_usage_and_the_known_ones_are_named() {
    let run = finish(&mut novu_agents(&["schema", "cards"]), "").await;
    assert!(run.code == 2 && run.stderr.contains("card, reply, agent-file"), "{}", run.stderr);
}

#[tokio::test]
async fn the_fixtures_and_templates_fit_the_agent_files_schema() {
    let schema = printed("agent-file").await;
    let mut count = 0;
    for folder in ["tests/fixtures", "src/manage/templates"] {
        for file in std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let path = file.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "toml") {
                let agent = table(&std::fs::read_to_string(&path).unwrap());
                schema.validate(&agent).unwrap_or_else(|error| panic!("{path:?}: {error}"));
                count += 1;
            }
        }
    }
    assert!(count >= 5);
}

#[tokio::test]
async fn the_agent_files_schema_refuses_what_the_command_refuses() {
    let (schema, folder) = (printed("agent-file").await, tempfile::tempdir().unwrap());
    let novu = novu_agents_emulator::Emulator::builder().start().await.unwrap();
    let named = |rest: &str| format!("name = 'Orders'\nidentifier = 'orders'\n{rest}");
    let managed = |rest: &str| named(&format!("[managed]\nprovider = 'novu-anthropic'\n{rest}"));
    let servers = Vec::from_iter((0..65).map(|number| format!("server-{number}")));
    let files = [
        ("name = 'Orders'".to_owned(), false),
        ("name = ''\nidentifier = 'orders'".to_owned(), false),
        (format!("name = '{}'\nidentifier = 'orders'", "n".repeat(61)), false),
        (format!("name = 'Orders'\nidentifier = '{}'", "i".repeat(61)), false),
        ("name = 'Orders'\nidentifier = 'my orders'".to_owned(), false),
        (format!("name = '{}'\nidentifier = 'a.b_c-{}'", "n".repeat(60), "i".repeat(54)), true),
        (named("api_key = 'k'"), false),
        (named("description = 1"), false),
        (named("subscriber_access = 'all'"), false),
        (named("links = [' ']"), false),
        (named("[managed]"), false),
        (named("[managed]\nprovider = ''"), false),
        (managed("links = []"), false),
        (managed("skills = ['pdf']"), false),
        (managed("skills = ['custom:one@']"), false),
        (managed("mcp_servers = ['linear', 'linear']"), false),
        (managed(&format!("mcp_servers = {servers:?}")), false),
        (managed("tools = ['a_new_tool']"), true),
    ];
    for (text, is_valid) in files {
        let path = folder.path().join("agent.toml");
        std::fs::write(&path, &text).unwrap();
        let mut create = crate::manage::command(&novu, "agents create --json --file");
        let run = finish(create.arg(&path), "").await;
        let verdicts = (schema.is_valid(&table(&text)), run.code == 0);
        assert_eq!(verdicts, (is_valid, is_valid), "{text}\n{}{}", run.stdout, run.stderr);
    }
}
