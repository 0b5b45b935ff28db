//! What `new` writes and refuses. `tests/manual` installs the projects, and runs them.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::tempdir;

use crate::support::{Finished, finish, novu_agents};

const WHEEL: &str = "novu_agents-0.1.0-cp310-abi3-win_amd64.whl";
const TARBALL: &str = concat!("novu-agents-", env!("CARGO_PKG_VERSION"), ".tgz");

async fn new(folder: &Path, args: &[&str]) -> Finished {
    finish(novu_agents(&["new"]).args(args).current_dir(folder), "").await
}

/// The line of a new project's manifest that names novu-agents.
async fn dependency(folder: &Path, language: &str, flags: &[&str]) -> String {
    let project = tempdir().unwrap();
    let path = project.path().join("support");
    let run = new(folder, &[&[path.to_str().unwrap(), "--language", language], flags].concat()).await;
    assert_eq!(run.code, 0, "{}", run.stderr);
    let read = |name| fs::read_to_string(path.join(name)).unwrap();
    match language {
        "python" => read("requirements.txt").lines().next().unwrap().into(),
        "node" => {
            let manifest: Value = serde_json::from_str(&read("package.json")).unwrap();
            manifest["dependencies"]["novu-agents"].as_str().unwrap().into()
        }
        _ => read("Cargo.toml").lines().find(|line| line.starts_with("novu-agents")).unwrap().into(),
    }
}

#[tokio::test]
async fn the_folder_names_the_agent() {
    let folder = tempdir().unwrap();
    let project = folder.path().join("apps/Refunds.eu");
    assert_eq!(new(folder.path(), &["apps/Refunds.eu/", "--language", "python"]).await.code, 0);
    assert!(fs::read_to_string(project.join("agent.py")).unwrap().contains(r#"Agent("Refunds.eu")"#));
    assert!(fs::read_to_string(project.join("agent.toml")).unwrap().contains(r#"identifier = "Refunds.eu""#));
    let check = ["agents", "create", "--file", "agent.toml", "--check"];
    assert_eq!(finish(novu_agents(&check).current_dir(&project), "").await.code, 0);
}

#[tokio::test]
async fn it_writes_beside_other_files_but_replaces_none() {
    let folder = tempdir().unwrap();
    let project = folder.path().join("support");
    fs::create_dir(&project).unwrap();
    fs::write(project.join("README.md"), "mine").unwrap();

    let refused = new(&project, &[".", "--language", "node"]).await;
    assert!(refused.code == 1 && refused.stderr.contains("already has README.md"), "{}", refused.stderr);
    assert_eq!(fs::read_dir(&project).unwrap().count(), 1);

    fs::rename(project.join("README.md"), project.join("notes.md")).unwrap();
    assert_eq!(new(&project, &[".", "--language", "node"]).await.code, 0);
    assert_eq!(fs::read_to_string(project.join("notes.md")).unwrap(), "mine");
    assert!(fs::read_to_string(project.join("README.md")).unwrap().starts_with("# support\n"));
}

#[tokio::test]
async fn a_failure_halfway_leaves_no_file() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("support")).unwrap();
    fs::write(folder.path().join(WHEEL), "a wheel").unwrap();
    fs::write(folder.path().join("support/vendor"), "not a folder").unwrap();
    let run = new(folder.path(), &["support", "--language", "python", "--from", WHEEL]).await;
    assert!(run.code == 1 && run.stderr.contains("cannot write"), "{}", run.stderr);
    assert_eq!(fs::read_dir(folder.path().join("support")).unwrap().count(), 1);
}

#[tokio::test]
async fn a_mistake_is_named_and_nothing_is_written() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(WHEEL), "a wheel").unwrap();
    for (args, words) in [
        ("my\"agent --language python", "ASCII letters and digits"),
        ("support --language python --model ai-sdk", "pydantic-ai, langchain or openai-agents"),
        ("support --language node --model pydantic-ai", "ai-sdk or langchain"),
        ("support --language rust --model langchain", "leave --model out"),
        (&format!("support --language node --from {WHEEL}"), TARBALL),
        ("support --language python --from missing.whl", "there is no"),
        ("support --language python --from .", "is no checkout"),
        ("support --language rust --from https://hunter2@example.com/ours.git", "take it out"),
        ("support --language rust --from ssh://git:hunter2@example.com/ours.git", "take it out"),
    ] {
        let run = new(folder.path(), &Vec::from_iter(args.split(' '))).await;
        assert!(run.code == 1 && run.stderr.contains(words), "{args}: {}", run.stderr);
        assert!(!run.stderr.contains("hunter2"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "{args}");
    }
}

#[tokio::test]
async fn a_git_url_is_written_in_each_languages_form() {
    let folder = tempdir().unwrap();
    for (language, from, expected) in [
        (
            "python",
            "https://example.com/ours.git#abc123",
            "novu-agents @ git+https://example.com/ours.git@abc123#subdirectory=bindings/python",
        ),
        ("node", "git+ssh://git@example.com/ours.git#abc123", "git+ssh://git@example.com/ours.git#abc123"),
        (
            "rust",
            "git+https://example.com/ours.git",
            r#"novu-agents = { git = "https://example.com/ours.git", features = ["sqlite"] }"#,
        ),
    ] {
        assert_eq!(dependency(folder.path(), language, &["--from", from]).await, expected);
    }
}

#[tokio::test]
async fn a_package_is_copied_or_named_by_its_url() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(WHEEL), "a wheel").unwrap();
    let flags = ["--from", WHEEL, "--model", "langchain"];
    assert_eq!(dependency(folder.path(), "python", &flags).await, format!("./vendor/{WHEEL}[langchain]"));

    let url = format!("https://example.com/releases/{TARBALL}");
    assert_eq!(dependency(folder.path(), "node", &["--from", &url]).await, url);
}

#[tokio::test]
async fn by_default_it_depends_on_where_the_command_came_from() {
    let folder = tempdir().unwrap();
    let wheel = format!("https://example.com/releases/{WHEEL}");
    let flags = ["--installed-from", &wheel];
    assert_eq!(dependency(folder.path(), "python", &flags).await, format!("novu-agents @ {wheel}"));

    // A wheel is no use to Rust, so the checkout that built this command serves.
    let line: toml::Table = dependency(folder.path(), "rust", &flags).await.parse().unwrap();
    let core = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("novu-agents");
    assert_eq!(Path::new(line["novu-agents"]["path"].as_str().unwrap()), core);
}
