use novu_agents::{Card, CardButton, Client, ConversationRef, NovuError, Turn};
use novu_agents_emulator::{Emulator, Fault, NewConversation, Release, Step};
use serde_json::json;

use super::{assert_in_order, command, run, succeed};
use crate::support::finish;

async fn newest(novu: &Emulator) -> String {
    succeed(novu, "conversations list --json").await.json()[0]["identifier"].as_str().unwrap().into()
}

#[tokio::test]
async fn a_managed_agent_is_created_linked_heard_and_deleted() {
    let novu = Emulator::start().await.unwrap();
    succeed(&novu, "agents create research --name Researcher --provider novu-anthropic").await;
    succeed(&novu, "agents link research --provider novu-web-chat").await;
    let search = Step::AskApproval {
        name: "web_search".into(),
        input: json!({"q": "tides"}),
        output: json!(6),
        if_denied: None,
    };
    let resolve = Step::Resolve { summary: Some("Answered".into()) };
    novu.script("research", [search, Step::Say { text: "At six.".into() }, resolve]).unwrap();
    let id = novu.open_conversation_with(NewConversation::on("web_chat").agent_id("research")).unwrap();
    novu.user_in(&id).say("When is high tide?").unwrap();
    novu.user_in(&id).approve().unwrap();

    let identifier = newest(&novu).await;
    let table = succeed(&novu, "conversations list --agent research").await.stdout;
    assert_in_order(
        &table,
        &["CONVERSATION", &format!("{identifier} resolved research web_chat"), "high tide?"],
    );
    let shown = succeed(&novu, &format!("conversations show {identifier}")).await.stdout;
    assert_in_order(
        &shown,
        &[&id, "participants", "Researcher (agent research)", "platform web_chat, thread"],
    );
    let story = [
        "[subscriber]",
        "high tide?",
        "asked to use web_search",
        r#"input: {"q":"tides"}"#,
        "approved",
        "At six.",
    ];
    assert_in_order(&shown, &[&story[..], &["signalled resolve", "Answered"]].concat());
    let json = succeed(&novu, &format!("conversations show {identifier} --json")).await.json();
    assert_eq!(
        json!([json["conversation"]["id"], json["activities"][0]["content"]]),
        json!([id, "When is high tide?"])
    );

    succeed(&novu, "agents delete research --from-provider").await;
    assert_eq!(succeed(&novu, "agents list --identifier research").await.stdout, "There are none.\n");
}

#[tokio::test]
async fn a_timeline_shows_cards_edits_and_metadata_and_obeys_no_user() {
    let novu = Emulator::start().await.unwrap();
    let hostile = "Hi\u{1b}[2J\u{9b}\u{202e}\rX\n2026-01-01 00:00:00Z  [agent] forged";
    novu.user_says(novu.conversation_id(), hostile).unwrap();
    let client =
        Client::builder().secret_key(novu.secret_key()).api_url(novu.url()).bypass_proxy().build().unwrap();
    let speak = async |turn: Turn| {
        turn.metadata().set("note", hostile)?;
        turn.reply("Looking").await?.edit("Found").await?;
        let card =
            Card::titled("Parcel").fields([("Due", "Friday")]).actions([CardButton::new("hold", "Hold it")]);
        turn.reply(card).await?;
        Ok::<_, NovuError>(())
    };
    client.turn(ConversationRef::new(novu.agent_id(), novu.conversation_id()), speak).await.unwrap();

    let show = format!("conversations show {}", newest(&novu).await);
    let shown = succeed(&novu, &show).await.stdout;
    assert_in_order(
        &shown,
        &["metadata note = ", "Looking", "edited", "Found", "╭─ Parcel", "Due: Friday", "[ Hold it ]"],
    );
    let as_json = succeed(&novu, &format!("{show} --json")).await;
    assert_eq!(as_json.json()["activities"][0]["content"], hostile);
    for text in [shown, as_json.stdout, succeed(&novu, "conversations list").await.stdout] {
        assert!(
            text.contains("Hi\\u001b[2J") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{text}"
        );
        assert!(!text.contains("\n2026-01-01 00:00:00Z  [agent] forged"), "{text}");
    }
}

#[tokio::test]
async fn each_filter_narrows_the_list() {
    let novu = Emulator::start().await.unwrap();
    for platform in ["telegram", "teams"] {
        novu.open_conversation(platform);
    }
    let subscriber = json!(novu.conversation(novu.conversation_id()).unwrap().subscriber_id);
    for (flags, count) in [
        ("--status active --agent helpdesk --created-after 2020-01-01", 3),
        ("--status resolved", 0),
        ("--platform slack --platform teams", 2),
        (&format!("--platform slack --subscriber {}", subscriber.as_str().unwrap()), 1),
        ("--subscriber nobody", 0),
        (&format!("--identifier {}", newest(&novu).await), 1),
        ("--created-after 2999-01-01T00:00:00Z", 0),
    ] {
        let listed = succeed(&novu, &format!("conversations list --json {flags}")).await.json();
        assert_eq!(listed.as_array().unwrap().len(), count, "{flags}");
    }
}

#[tokio::test]
async fn a_long_list_is_one_array_and_stops_when_nobody_reads() {
    let novu = Emulator::start().await.unwrap();
    for _ in 1..1000 {
        novu.open_conversation("slack");
    }
    assert_eq!(succeed(&novu, "conversations list --json").await.json().as_array().unwrap().len(), 1000);
    assert_eq!(succeed(&novu, "conversations list").await.stdout.lines().count(), 1001);
    for line in ["conversations list --json", "conversations list"] {
        // The first page waits until the pipe is closed.
        novu.inject(Fault::Stall);
        let (before, mut child) = (novu.request_count(), command(&novu, line).spawn().unwrap());
        novu.wait_for_requests(before + 1).await;
        drop(child.stdout.take());
        novu.release();
        assert!(child.wait().await.unwrap().success());
        assert_eq!(novu.request_count() - before, 1, "{line}");
    }
}

#[tokio::test]
async fn the_community_edition_is_named() {
    let novu = Emulator::builder().community_edition(true).start().await.unwrap();
    let refused = run(&novu, "conversations list").await;
    assert_eq!((refused.code, refused.stdout.as_str()), (1, ""));
    assert_in_order(&refused.stderr, &["community edition"]);
    assert_eq!(run(&novu, "conversations list --json").await.json()["error"]["status"], 404);
}

#[tokio::test]
async fn a_conversation_is_changed_and_deleted_with_a_token() {
    let novu = Emulator::start().await.unwrap();
    let identifier = newest(&novu).await;
    let with_token = async |line: &str| {
        finish(command(&novu, line).env("NOVU_BEARER_TOKEN", novu.dashboard_token()), "").await
    };
    let update = format!(
        r#"conversations update {identifier} --status resolved --title Late+parcel --metadata {{"plan":"pro"}}"#
    );
    assert_in_order(&run(&novu, &update).await.stderr, &["NOVU_BEARER_TOKEN"]);
    assert_in_order(
        &with_token(&update).await.stdout,
        &["title Late parcel", "status resolved", r#"plan = "pro""#],
    );
    assert_eq!(with_token(&format!("conversations update {identifier} --metadata [1]")).await.code, 2);

    let deleted = with_token(&format!("conversations delete {identifier} --json")).await;
    assert_eq!(deleted.json(), json!({"deleted": identifier}));
    assert!(!succeed(&novu, "conversations list").await.stdout.contains(&identifier));

    let old = Emulator::builder().release(Release::V3_19).start().await.unwrap();
    let mut delete = command(&old, "conversations delete conv_1");
    let refused = finish(delete.env("NOVU_BEARER_TOKEN", old.dashboard_token()), "").await;
    assert_in_order(&refused.stderr, &["community edition"]);
}
