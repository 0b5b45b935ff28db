use serde_json::json;

use crate::support::{Finished, finish, novu_agents, saying};

async fn validate(input: impl AsRef<[u8]>) -> Finished {
    finish(&mut novu_agents(&["validate", "--json", "-"]), input).await
}

#[tokio::test]
async fn a_valid_request_has_no_violations() {
    let run = validate(saying("Hi").to_string()).await;
    assert_eq!((run.code, run.json()), (0, json!({"violations": []})));
}

#[tokio::test]
async fn every_violation_is_listed_in_both_formats() {
    let mut request = saying(" ");
    request["conversationId"].take();
    let run = validate(request.to_string()).await;
    let violations = run.json()["violations"].take();
    let paths: Vec<_> = violations.as_array().unwrap().iter().map(|violation| &violation["path"]).collect();
    assert_eq!((run.code, json!(paths)), (1, json!(["$.conversationId", "$.reply.markdown"])));

    let run = finish(&mut novu_agents(&["validate", "-"]), request.to_string()).await;
    assert!(run.stdout.starts_with("standard input has 2 problems:\n  $.conversationId"), "{}", run.stdout);
    assert_eq!((run.code, run.stdout.lines().count()), (1, 3));
}

#[tokio::test]
async fn a_file_that_holds_no_request_says_why() {
    for (input, fragment) in [
        (&b"{\r\n  \"reply\": ,\r\n}"[..], "line 2 column 12"),
        (b"", "not valid JSON"),
        (b"{\"reply\": {\"markdown\": \"caf\xe9\"}}", "not valid UTF-8"),
        (b"\xff\xfe{\x00\x00\xd8}\x00", "not valid UTF-16LE"),
        (&[b'['; 1000], "deep"),
    ] {
        let run = validate(input).await;
        let message = run.json()["violations"][0]["message"].take();
        assert!(run.code == 1 && message.as_str().unwrap().contains(fragment), "{message}");
    }
}

#[tokio::test]
async fn a_missing_file_or_a_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("missing.json"), folder.path().to_owned()] {
        let run = finish(novu_agents(&["validate"]).arg(&path), "").await;
        assert!(
            run.code == 1 && run.stderr.contains(&format!("cannot read {}", path.display())),
            "{}",
            run.stderr
        );
    }
}

#[cfg(unix)]
#[tokio::test]
async fn an_endless_file_is_refused() {
    let run = finish(&mut novu_agents(&["validate", "--json", "/dev/zero"]), "").await;
    assert_eq!((run.code, run.json()["violations"][0]["rule"].take()), (1, json!("body-size")));
}

#[tokio::test]
async fn quoted_text_cannot_steer_the_terminal() {
    let hostile = "\u{1b}[2J\u{9b}31m\u{202e}\r";
    let mut request = saying("Hi");
    request[hostile] = json!(1);
    for args in [&["validate", "-"][..], &["validate", "--json", "-"], &["validate", hostile], &[hostile]] {
        let run = finish(&mut novu_agents(args), request.to_string()).await;
        let printed = run.stdout + &run.stderr;
        assert!(
            printed.contains("31m") && !printed.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{printed:?}"
        );
    }
}

#[tokio::test]
async fn what_was_pasted_along_with_the_json_is_named() {
    for (text, cause) in [("```json\n{}\n```\n", "backticks"), ("{\n  // For Ann\n}", "comments")] {
        let run = finish(&mut novu_agents(&["validate", "-"]), text).await;
        assert!(run.code == 1 && run.stdout.contains(cause), "{}{}", run.stdout, run.stderr);
    }
}
