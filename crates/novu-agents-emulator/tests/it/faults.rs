use novu_agents_emulator::{Fault, RandomFaults};

use crate::support::{Novu, send};

#[tokio::test]
async fn each_fault_strikes_one_request() {
    // The fault, the status that the caller gets, and whether the user sees the message.
    for (fault, status, is_shown) in [
        (Fault::DropRequest, None, false),
        (Fault::DropResponse, None, true),
        (Fault::RateLimit { retry_after: 1 }, Some(429), false),
        (Fault::ServerError { status: 500, applied: false }, Some(500), false),
        (Fault::ServerError { status: 500, applied: true }, Some(500), true),
        (Fault::ServerError { status: 503, applied: false }, Some(503), false),
        (Fault::ServerError { status: 504, applied: true }, Some(504), true),
        (Fault::PlatformFailure { status: 401 }, Some(401), false),
        (Fault::PlatformFailure { status: 500 }, Some(502), false),
        (Fault::PostedThenFailed, Some(502), true),
        (Fault::PlanLimit, Some(402), false),
    ] {
        let novu = Novu::start().await;
        novu.emulator.inject(fault);
        let response = novu.saying("Hi").send().await;
        assert_eq!(response.ok().map(|response| response.status().as_u16()), status, "{fault:?}");
        assert_eq!(novu.emulator.requests()[0].status, status, "{fault:?}");
        assert_eq!(novu.texts().len(), usize::from(is_shown), "{fault:?}");
        assert_eq!(send(novu.saying("Again")).await.status, 200, "{fault:?}");
    }
}

#[tokio::test]
async fn novus_429_differs_from_a_platforms() {
    let novu = Novu::start().await;
    novu.emulator.inject(Fault::RateLimit { retry_after: 3 });
    novu.emulator.inject(Fault::PlatformFailure { status: 429 });
    let (own, platforms) = (send(novu.saying("Hi")).await, send(novu.saying("Hi")).await);
    assert_eq!((own.header("retry-after"), own.message()), (Some("3"), "API rate limit exceeded"));
    assert_eq!(
        (platforms.header("retry-after"), platforms.body["error"].as_str()),
        (None, Some("delivery_failed"))
    );
}

#[tokio::test]
async fn a_hung_request_is_seen_and_blocks_no_other() {
    for (fault, expected) in [(Fault::Hang, vec!["Next"]), (Fault::HangAfterApplying, vec!["Hung", "Next"])] {
        let novu = Novu::start().await;
        novu.emulator.inject(fault);
        let hung = tokio::spawn(novu.saying("Hung").send());
        assert_eq!(novu.emulator.wait_for_requests(1).await[0].status, None);
        send(novu.saying("Next")).await;
        assert_eq!(novu.texts(), expected);
        assert!(!hung.is_finished());
        drop(novu.emulator);
        assert!(hung.await.unwrap().is_err());
    }
}

async fn faults_drawn(mix: RandomFaults) -> Vec<Option<Fault>> {
    let novu = Novu::start().await;
    novu.emulator.inject_random(mix);
    for _ in 0..300 {
        let _ = novu.saying("Hi").send().await;
    }
    novu.emulator.requests().iter().map(|request| request.fault).collect()
}

#[tokio::test]
async fn random_faults_follow_their_seed_and_rate() {
    let drawn = faults_drawn(RandomFaults::new(0.2, 7)).await;
    assert_eq!(drawn, faults_drawn(RandomFaults::new(0.2, 7)).await);
    assert_ne!(drawn, faults_drawn(RandomFaults::new(0.2, 8)).await);
    // 60 are expected, with a standard deviation of 7.
    assert!((35..=85).contains(&drawn.iter().flatten().count()));
    let only = faults_drawn(RandomFaults::new(1.0, 7).among([Fault::PlanLimit])).await;
    assert_eq!(only, [Some(Fault::PlanLimit); 300]);
}
