use novu_agents_emulator::{Emulator, Fault, PlanStatus};
use serde_json::json;

use crate::support::{INGEST, Novu, edit, message, send, signal};

#[tokio::test]
async fn a_replay_repeats_what_novu_does_not_deduplicate() {
    let novu = Novu::start().await;
    let batch = |text| {
        [
            json!({"type": "run-start"}),
            message("msg_1", text),
            json!({"type": "custom", "name": "progress", "data": 1}),
            signal(json!({"type": "trigger", "workflowId": "w"})),
            json!({"type": "tool-use-result", "toolUseId": "t", "content": []}),
            json!({"type": "resolve"}),
            json!({"type": "run-finish", "outcome": "completed"}),
        ]
    };
    assert_eq!(novu.ingest(&batch("First")).await.body, json!({}));
    assert_eq!(novu.ingest(&batch("Second")).await.body, json!({}));
    assert_eq!(novu.texts(), ["First"]);
    assert_eq!(
        novu.history()[..7],
        ["runStart", "message", "custom", "trigger", "toolResult", "resolve", "runFinish"]
    );
    assert_eq!(novu.history()[7..], ["trigger", "toolResult", "resolve"]);
}

#[tokio::test]
async fn a_replayed_run_error_posts_its_notice_again() {
    let novu = Novu::start().await;
    let error = json!({"type": "run-error", "message": "boom"});
    novu.ingest(&[error.clone(), error, json!({"type": "run-error", "code": "session_expired"})]).await;
    assert_eq!(novu.history(), ["runError", "message", "message"]);
    assert!(!novu.texts().concat().contains("boom"));
}

#[tokio::test]
async fn a_failed_post_forgets_its_id_even_when_the_platform_showed_it() {
    for (fault, copies) in [(Fault::PlatformFailure { status: 500 }, 1), (Fault::PostedThenFailed, 2)] {
        let novu = Novu::start().await;
        novu.emulator.inject(fault);
        assert_eq!(novu.ingest(&[message("msg_1", "Hi")]).await.status, 502);
        assert_eq!(novu.ingest(&[message("msg_1", "Hi")]).await.status, 200);
        assert_eq!(novu.texts(), vec!["Hi"; copies]);
        assert_eq!(novu.history(), ["message"]);
    }
}

#[tokio::test]
async fn message_ids_are_unique_across_conversations_unless_empty() {
    let mut novu = Novu::start().await;
    novu.ingest(&[message("msg_1", "Hi"), message("", "Again"), message("", "Again")]).await;
    assert_eq!(novu.texts(), ["Hi", "Again", "Again"]);
    novu.conversation_id = novu.emulator.open_conversation("slack");
    assert_eq!(novu.ingest(&[message("msg_1", "Hi")]).await.status, 500);
}

#[tokio::test]
async fn client_ids_and_platform_ids_both_resolve_and_others_are_skipped() {
    let novu = Novu::start().await;
    let question = novu.emulator.user_says(&novu.conversation_id, "Hello?").unwrap();
    let react =
        |emoji, op| json!({"type": "channel.reaction", "messageId": question, "emoji": emoji, "op": op});
    let answer = novu
        .ingest(&[
            message("a", "Draft"),
            message("b", "Oops"),
            edit("a", json!({"markdown": "Final"})),
            edit("unknown", json!({"markdown": "Lost"})),
            json!({"type": "channel.delete", "messageId": "b"}),
            react("eyes", "add"),
            react("wave", "add"),
            react("eyes", "remove"),
        ])
        .await;
    assert_eq!(answer.status, 200);
    assert_eq!(novu.texts(), ["Final"]);
    assert_eq!(novu.conversation().messages[0].reactions, ["wave"]);
    assert_eq!(novu.conversation().dropped.len(), 1);
}

#[tokio::test]
async fn a_bad_event_ends_the_batch_and_a_useless_one_does_not() {
    let with_files =
        |files| json!({"type": "message", "role": "assistant", "content": {"markdown": "x"}, "files": files});
    for (event, status) in [
        (message("m", " "), 200),
        (json!({"type": "mesage"}), 200),
        (json!({"type": "message-end", "messageId": "m", "content": {"markdown": "x"}}), 200),
        (json!({"type": "custom", "name": "big", "data": "x".repeat(65_535)}), 200),
        (signal(json!({"type": "trigger"})), 200),
        (signal(json!({"type": "other"})), 200),
        (json!({"type": "message", "role": "user", "content": {"markdown": "x"}}), 400),
        (signal(json!({"type": "metadata", "key": "a.b", "value": 1})), 400),
        (signal(json!({"type": "metadata", "key": "k"})), 400),
        (with_files(json!([{"fileId": "f"}])), 400),
        (with_files(json!(vec![json!({"fileId": "f", "data": "QQ=="}); 16])), 400),
        (with_files(json!([{"data": "QQ=="}])), 422),
        (edit("a", json!({"card": {"children": []}})), 422),
        (json!({"type": "channel.reaction", "messageId": "a", "emoji": "", "op": "add"}), 422),
        (json!({"type": "message", "role": "assistant"}), 500),
        (json!({"type": "signal"}), 500),
    ] {
        let novu = Novu::start().await;
        let answer = novu.ingest(&[message("a", "Before"), event.clone(), message("b", "After")]).await;
        assert_eq!(answer.status, status, "{event}");
        let expected: &[&str] = if status == 200 { &["Before", "After"] } else { &["Before"] };
        assert_eq!(novu.texts(), expected, "{event}");
        assert_eq!(novu.history().len(), expected.len(), "{event}");
    }
}

#[tokio::test]
async fn an_events_422_is_keyed_in_the_reply_routes_terms() {
    let novu = Novu::start().await;
    let event = json!({"type": "tool-approval-request", "approvalId": "a", "toolUseId": "t", "toolName": ""});
    let answer = novu.ingest(&[event]).await;
    assert!(answer.message().starts_with("Validation failed"), "{}", answer.body);
    assert!(answer.body["errors"]["toolApprovalRequest.name"]["messages"][0].is_string(), "{}", answer.body);
}

#[tokio::test]
async fn a_malformed_batch_does_nothing() {
    let novu = Novu::start().await;
    assert_eq!(novu.ingest(&[]).await.status, 422);
    for (member, value, fragment) in [
        ("version", json!(2), "at indexes: 1"),
        ("event", json!({"type": "message"}), "at indexes: 1"),
        ("conversationId", json!("other"), "same conversation"),
        ("agentId", json!("other"), "same agent"),
    ] {
        let mut batch = novu.batch(&[message("a", "A"), message("b", "B")]);
        batch["events"][1][member] = value;
        let answer = send(novu.post(INGEST, &batch)).await;
        assert!(answer.status == 400 && answer.message().ends_with(fragment), "{}", answer.body);
    }
    assert!(novu.history().is_empty());
}

#[tokio::test]
async fn stop_drops_a_turns_batches_unless_its_run_has_ended() {
    let novu = Novu::start().await;
    assert!(novu.emulator.stop_turn("turn_1"));
    assert_eq!(novu.ingest(&[message("a", "A")]).await.body, json!({"data": {"abortTurn": true}}));
    assert!(novu.texts().is_empty());

    novu.emulator.reset();
    novu.ingest(&[json!({"type": "run-finish", "outcome": "completed"})]).await;
    assert!(!novu.emulator.stop_turn("turn_1"));
    assert_eq!(novu.ingest(&[message("a", "A")]).await.body, json!({}));
}

#[tokio::test]
async fn only_a_run_that_really_ends_stops_typing_and_closes_the_plan() {
    let novu = Novu::start().await;
    let state = || (novu.conversation().typing.is_some(), novu.conversation().plan.unwrap().status);
    novu.ingest(&[
        json!({"type": "channel.typing", "state": "on"}),
        json!({"type": "tool-use-start", "toolUseId": "t", "toolName": "search"}),
        json!({"type": "tool-use-done", "toolUseId": "t", "toolName": "search", "input": {"q": 1}}),
        json!({"type": "run-finish", "outcome": "paused"}),
    ])
    .await;
    assert_eq!(state(), (true, PlanStatus::Running));
    let steps = json!([{"toolCallId": "t", "name": "search", "input": {"q": 1}}]);
    assert_eq!(json!(novu.conversation().plan.unwrap().steps), steps);

    novu.emulator.inject(Fault::PlatformFailure { status: 500 });
    assert_eq!(novu.ingest(&[json!({"type": "run-error", "message": "boom"})]).await.status, 200);
    assert_eq!(state(), (true, PlanStatus::Running));
    novu.ingest(&[json!({"type": "run-finish", "outcome": "completed"})]).await;
    assert_eq!(state(), (false, PlanStatus::Finished));
}

#[tokio::test]
async fn an_older_novu_has_no_ingest_route() {
    let novu = Novu::with(Emulator::builder().ingest(false)).await;
    let answer = novu.ingest(&[message("a", "A")]).await;
    assert_eq!((answer.status, answer.message()), (404, "Not Found"));
    assert_eq!(send(novu.saying("Hi")).await.status, 200);
}
