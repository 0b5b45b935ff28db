use novu_agents_emulator::{Emulator, Fault};
use reqwest::RequestBuilder;

use crate::support::{Novu, send};

async fn switched_on() -> Novu {
    Novu::with(Emulator::builder().idempotency(true)).await
}

fn keyed(novu: &Novu, text: &str) -> RequestBuilder {
    novu.saying(text).header("idempotency-key", "k1")
}

#[tokio::test]
async fn the_key_is_ignored_by_default() {
    let novu = Novu::start().await;
    send(keyed(&novu, "Hi")).await;
    assert_eq!(send(keyed(&novu, "Hi")).await.header("idempotency-key"), None);
    assert_eq!(novu.texts(), ["Hi", "Hi"]);
}

#[tokio::test]
async fn a_key_recovers_a_lost_response_for_the_same_body_only() {
    let novu = switched_on().await;
    novu.emulator.inject(Fault::DropResponse);
    assert!(keyed(&novu, "Hi").send().await.is_err());
    let replay = send(keyed(&novu, "Hi")).await;
    assert_eq!(
        (replay.header("idempotency-key"), replay.header("idempotency-replay")),
        (Some("k1"), Some("true"))
    );
    assert_eq!(replay.message_id(), novu.conversation().messages[0].id);

    let reused = send(keyed(&novu, "Other")).await;
    assert!(reused.status == 422 && reused.message().contains("different body"), "{}", reused.body);
    assert_eq!(novu.texts(), ["Hi"]);
}

#[tokio::test]
async fn errors_from_behind_the_key_check_are_replayed_and_others_are_not() {
    for (fault, first, second) in [
        (Fault::PlatformFailure { status: 429 }, 429, 429),
        (Fault::PlatformFailure { status: 503 }, 502, 500),
        (Fault::ServerError { status: 500, applied: false }, 500, 500),
        (Fault::RateLimit { retry_after: 0 }, 429, 200),
        (Fault::ServerError { status: 503, applied: false }, 503, 200),
        (Fault::ServerError { status: 504, applied: true }, 504, 200),
    ] {
        let novu = switched_on().await;
        novu.emulator.inject(fault);
        let answer = send(keyed(&novu, "Hi")).await;
        assert_eq!(
            (answer.status, answer.header("idempotency-key").is_some()),
            (first, second != 200),
            "{fault:?}"
        );
        assert_eq!(send(keyed(&novu, "Hi")).await.status, second, "{fault:?}");
        assert_eq!(novu.texts().len(), usize::from(second == 200), "{fault:?}");
    }
}

#[tokio::test]
async fn a_request_in_progress_holds_its_key() {
    let novu = switched_on().await;
    novu.emulator.inject(Fault::Stall);
    let first = tokio::spawn(send(keyed(&novu, "Hi")));
    novu.emulator.wait_for_requests(1).await;
    let second = send(keyed(&novu, "Hi")).await;
    assert_eq!((second.status, second.header("retry-after")), (409, Some("1")));
    assert!(novu.texts().is_empty());

    novu.emulator.release();
    assert_eq!(first.await.unwrap().body, send(keyed(&novu, "Hi")).await.body);
    assert_eq!(novu.texts(), ["Hi"]);
}

#[tokio::test]
async fn a_key_has_at_most_255_characters() {
    let novu = switched_on().await;
    for (length, status) in [(255, 200), (256, 400)] {
        let answer = send(novu.saying("Hi").header("idempotency-key", "k".repeat(length))).await;
        assert_eq!((answer.status, answer.header("idempotency-key").is_some()), (status, status == 200));
    }
}
