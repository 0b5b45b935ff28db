use novu_agents::{ConnectorOptions, GithubRepoSkills, InlineSkill, Outcome, SkillSource, Violation};
use serde_json::{Value, json};

use crate::rig::{broken, dashboard, start};
use crate::support::assert_mentions;
use crate::support::server::{Server, Step};

const SKILL: &str = "---\nname: refunds\n---\n\nAt the café,  \nask first.\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Value, Violation> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    SkillSource::from_path(&file).map(Value::from)
}

#[test]
fn a_skill_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", SKILL.replace('\n', "\r\n"));
    for bytes in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.clone().into_bytes(),
        SKILL.replace('\n', "\r").into_bytes(),
        format!("\n \n{SKILL}\n\n").into_bytes(),
        SKILL.replace("---\n", "--- \n").trim_end().into(),
    ] {
        assert_eq!(read(bytes).unwrap(), json!({ "type": "inline", "content": SKILL }));
    }
    assert_mentions(read(b"---\nname: caf\xe9\n---\n").unwrap_err(), "at line 2; save it as UTF-8");
    assert_mentions(read("x".repeat(2 << 20)).unwrap_err(), "over 262,144 characters");
}

#[tokio::test]
async fn the_same_title_makes_a_new_version() {
    let (novu, _) = start().await;
    let client = dashboard(&novu);
    let claude =
        client.agents().connector(&ConnectorOptions::new("anthropic").api_key("sk-one")).await.unwrap();
    let upload = async |source: SkillSource| client.skills().upload(&claude.id, source).await.unwrap();
    let first = upload(InlineSkill::new(SKILL).into()).await.remove(0);
    let second = upload(InlineSkill::new(SKILL).into()).await.remove(0);
    assert_eq!(first.skill_id, second.skill_id);
    assert_ne!(first.version, second.version);
    assert_eq!(upload(GithubRepoSkills::new("acme/skills", ["a", "b"]).into()).await.len(), 2);
}

#[tokio::test]
async fn a_bad_source_is_refused_before_sending() {
    let (novu, client) = start().await;
    let refusal = async |source| broken(client.skills().upload("c1", source).await.unwrap_err());
    let long = format!("{SKILL}{}", "x".repeat(262_144));
    for content in [
        "# Refunds",
        "---\nname: a\n",
        "---\nname: ''\n---",
        "---\nname: # later\n---",
        "---\n---\nname: a",
        &long,
    ] {
        let source = json!({ "type": "inline", "content": content });
        assert_eq!(refusal(source).await, ["skill-content at $.source.content"]);
    }
    let file = json!({ "type": "github-url", "url": "https://github.com/acme/skills/blob/main/SKILL.md" });
    assert_eq!(refusal(file).await, ["skill-source at $.source.url"]);
    let repo = json!({ "type": "github-repo", "repo": "acme", "skills": [] });
    assert_eq!(refusal(repo).await, ["skill-source at $.source.repo", "skill-source at $.source.skills"]);
    assert_eq!(novu.request_count(), 0);
}

#[tokio::test]
async fn a_batch_that_fails_may_have_uploaded_some() {
    for (folders, outcome) in [(vec!["a"], Outcome::NotApplied), (vec!["a", "b"], Outcome::Unknown)] {
        let server = Server::start([Step::error(400, "No such folder")]).await;
        let source = SkillSource::from(GithubRepoSkills::new("acme/skills", folders));
        assert_eq!(server.client().skills().upload("c1", source).await.unwrap_err().outcome(), outcome);
    }
}
