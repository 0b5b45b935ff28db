use novu_agents_emulator::Emulator;

use crate::support::{finish, novu_agents};

#[tokio::test]
async fn the_demo_tells_its_story_whatever_the_environment_says() {
    let elsewhere = Emulator::start().await.unwrap();
    let mut command = novu_agents(&["demo"]);
    command.env_remove("NO_PROXY").env_remove("no_proxy").env("NOVU_SECRET_KEY", "not a\nkey");
    for name in ["NOVU_API_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        command.env(name, elsewhere.url());
    }
    let run = finish(command.env("SSL_CERT_FILE", "missing.pem"), "").await;
    assert_eq!((run.code, run.stderr.as_str(), elsewhere.request_count()), (0, "", 0));

    let (steps, conversation) = run.stdout.split_once("as the user sees it").unwrap();
    let mut rest = steps;
    for line in [
        "1. Start a turn",
        "Post: **Good",
        "Edit: **Good news:** parcel 88",
        "all three: 1",
        "Attempts: 2",
        "[reply-edit-exclusive]",
        "reached Novu: 0",
    ] {
        (_, rest) = rest.split_once(line).unwrap_or_else(|| panic!("{line:?} is not next in {steps}"));
    }
    for once in [
        "Where is parcel 88?  :eyes:",
        "ahead of time.  (edited)",
        "**Friday**.  (edited)",
        "[ Hold it for me ]",
        "Goodbye",
        "resolved",
    ] {
        assert_eq!(conversation.matches(once).count(), 1, "{once:?} in {conversation}");
    }
    assert!(!conversation.contains("Let me look") && !conversation.contains("Thursday"), "{conversation}");
}
