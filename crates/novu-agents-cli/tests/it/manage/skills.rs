use novu_agents_emulator::Emulator;

use super::{assert_in_order, command};
use crate::support::finish;

#[tokio::test]
async fn a_skill_is_checked_first_and_uploaded_with_the_dashboards_token() {
    let (novu, folder) = (Emulator::start().await.unwrap(), tempfile::tempdir().unwrap());
    let upload = async |flags: &str, token: &str| {
        let mut upload = command(&novu, &format!("skills upload {flags}"));
        finish(
            upload.current_dir(&folder).env("NOVU_PROVIDER_KEY", "sk-one").env("NOVU_BEARER_TOKEN", token),
            "",
        )
        .await
    };
    let (file, token) = (folder.path().join("SKILL.md"), novu.dashboard_token());
    std::fs::write(&file, "# Refunds").unwrap();
    assert_in_order(&upload("SKILL.md", token).await.stderr, &["SKILL.md: must open with front matter"]);
    assert_eq!(novu.request_count(), 0);

    std::fs::write(&file, "\u{feff}---\r\nname: refunds\r\n---\r\nAsk first.").unwrap();
    assert_in_order(&upload("SKILL.md", "").await.stderr, &["dashboard-only", "NOVU_BEARER_TOKEN"]);
    let first = upload("SKILL.md --json", token).await.json();
    assert_eq!(
        novu.requests().pop().unwrap().body["source"]["content"],
        "---\nname: refunds\n---\nAsk first.\n"
    );
    assert_in_order(
        &upload(".", token).await.stdout,
        &[&format!("custom:{}", first[0]["skillId"].as_str().unwrap())],
    );

    for (flags, count) in
        [("--repo acme/skills --folder a,b --json", 2), ("--url https://github.com/acme/one --json", 1)]
    {
        assert_eq!(upload(flags, token).await.json().as_array().unwrap().len(), count);
    }
}
