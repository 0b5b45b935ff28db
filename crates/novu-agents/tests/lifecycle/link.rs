//! What a host is told over a link, where no scenario can see it.

use std::collections::VecDeque;
use std::time::Duration;

use novu_agents::host::{self, AgentOutline, Failure, Invocation, Link, Returned, Step};
use novu_agents::{Bridge, ErrorKind, Outcome};
use novu_agents_emulator::Emulator;
use serde_json::{Value, json};

use crate::scenario::accept;
use crate::support::{assert_mentions, emulator_client, logs, verdict};

struct Host {
    novu: Emulator,
    bridge: Bridge,
    link: Link,
    steps: VecDeque<Step>,
}

impl Host {
    async fn start() -> Self {
        let novu = Emulator::start().await.unwrap();
        let agent = host::agent(AgentOutline {
            id: novu.agent_id().into(),
            handlers: vec!["onMessage".into()],
            ..Default::default()
        })
        .unwrap();
        let bridge = Bridge::builder([agent]).client(emulator_client(&novu).build().unwrap());
        Self { bridge: bridge.build().unwrap(), novu, link: Link::default(), steps: VecDeque::new() }
    }

    async fn next(&mut self) -> Step {
        if self.steps.is_empty() {
            let pulled = tokio::time::timeout(Duration::from_secs(120), self.link.next()).await;
            self.steps.extend(pulled.expect("no step came").0);
        }
        self.steps.pop_front().unwrap()
    }

    async fn invoke(&mut self, ticket: u64) -> Invocation {
        let delivery = accept(&self.novu, &self.bridge).await;
        assert!(self.link.run(&self.bridge, json!(delivery), true, ticket).must_pull);
        let Step::Invoke(invocation) = self.next().await else { panic!("no invocation") };
        invocation
    }

    async fn end(&mut self) -> Result<Value, (ErrorKind, Outcome)> {
        match self.next().await {
            Step::End(_, Ok(value)) => Ok(value),
            Step::End(_, Err(Failure::Novu(error))) => Err(verdict(&error)),
            _ => panic!("no end"),
        }
    }

    /// Runs a turn that is cut off, and gives its handler, which is still running.
    async fn cut_off(&mut self, ticket: u64) -> Invocation {
        let invocation = self.invoke(ticket).await;
        self.link.abandon(ticket);
        assert!(matches!(self.next().await, Step::Cancel(id) if id == invocation.id));
        assert_eq!(self.end().await, Err((ErrorKind::TurnEnded, Outcome::NotApplied)));
        invocation
    }
}

#[tokio::test]
async fn a_turn_that_starts_beside_handlers_that_outlived_theirs_is_warned_of_with_their_count() {
    let mut host = Host::start().await;
    let first = host.cut_off(1).await;
    assert!(!logs::take().contains("still running"));
    let second = host.cut_off(2).await;
    assert_mentions(logs::take(), "still running (1 such in all)");
    let third = host.cut_off(3).await;
    assert_mentions(logs::take(), "still running (2 such in all)");

    [first, second, third].iter().for_each(|late| late.finish(Returned::Value("Late".into())));
    host.invoke(4).await.finish(Returned::Nothing);
    assert_eq!(host.end().await, Ok(Value::Null));
    assert!(!logs::take().contains("still running"));
    assert!(!format!("{:?}", host.novu.requests()).contains("Late"));
}

#[tokio::test]
async fn a_panic_of_our_own_is_internal_and_may_have_taken_effect() {
    let mut host = Host::start().await;
    assert!(host.link.track(1, async { panic!("a bug") }).must_pull);
    assert_eq!(host.end().await, Err((ErrorKind::Internal, Outcome::Unknown)));
}

#[tokio::test]
async fn an_invocation_that_the_host_drops_fails_its_turn_and_does_not_hide_its_trigger() {
    let mut host = Host::start().await;
    let invocation = host.invoke(1).await;
    host::call(&invocation.context, "trigger", json!({ "workflowId": "charge" })).map(drop).unwrap();
    invocation.context.flush().await.unwrap();
    drop(invocation);
    assert_eq!(host.end().await, Err((ErrorKind::Internal, Outcome::Partial)));
}

#[tokio::test]
async fn work_for_a_closed_link_leaves_nobody_waiting_for_its_steps() {
    let host = Host::start().await;
    let delivery = accept(&host.novu, &host.bridge).await;
    host.link.close();
    let _ = host.link.run(&host.bridge, json!(delivery), false, 1);
    let (steps, pulls_again) = futures_util::FutureExt::now_or_never(host.link.next()).expect("it waits");
    assert_eq!((steps.len(), pulls_again), (0, false));
    assert_eq!(host.bridge.close(None).await, []);
}
