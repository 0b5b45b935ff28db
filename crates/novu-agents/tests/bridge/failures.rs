//! However a turn fails, its run is closed and its conversation goes on.

use std::future::pending;
use std::time::Duration;

use novu_agents::testing::emulator::{Fault, UserAction};
use novu_agents::testing::{TestError, TestKit};
use novu_agents::{
    Agent, Answer, Attachment, BoxError, Context, ErrorKind, Message, NovuError, Outcome, SUPPRESS, Trigger,
};

use crate::rig::{Notes, agent, echo, eventually, sent_events, texts, with};
use crate::support::{assert_mentions, logs, pause_time};

const NOTICE: [&str; 3] = ["run-start", "run-error", "channel.typing"];

fn failing() -> Agent {
    agent().on_message(|ctx| async move {
        ctx.trigger(Trigger::new("never"))?;
        Err::<(), BoxError>("password hunter2".into())
    })
}

fn kind(error: TestError) -> ErrorKind {
    let TestError::Handler(cause) = error else { panic!("{error}") };
    cause.downcast_ref::<NovuError>().unwrap().kind()
}

#[tokio::test]
async fn an_error_goes_to_the_log_and_the_user_gets_only_a_notice() {
    logs::install();
    for ingest in [true, false] {
        let kit = TestKit::builder([failing()]).ingest(ingest).start().await.unwrap();
        assert_mentions(kit.say("hi").await.unwrap_err(), "hunter2");
        assert_mentions(logs::take(), "failed error=password hunter2");
        assert_eq!((kit.messages().len(), kit.triggers()), (2, vec![]));
        assert!(!format!("{:?}", kit.emulator().requests()).contains("hunter2"));
    }
}

#[tokio::test]
async fn on_error_replaces_the_notice_or_suppresses_it_or_lets_it_through() {
    type Recovery = fn() -> Result<Answer, BoxError>;
    let cases: [(Recovery, &[&str]); 6] = [
        (|| Ok("Sorry".into()), &["run-start", "message", "completed"]),
        (|| Ok(SUPPRESS), &["run-start", "completed"]),
        (|| Ok(().into()), &NOTICE),
        (|| Ok(" ".into()), &NOTICE),
        (|| Err("worse".into()), &NOTICE),
        (|| panic!("worst"), &NOTICE),
    ];
    for (recover, expected) in cases {
        let seen = Notes::<String>::new();
        let agent = failing().on_error(with!(seen => |error, _| {
            seen.add(error.to_string());
            recover()
        }));
        let kit = TestKit::start([agent]).await.unwrap();
        assert_mentions(kit.say("hi").await.unwrap_err(), "hunter2");
        assert_eq!(seen.all(), ["password hunter2"]);
        assert_eq!(sent_events(kit.emulator()), expected);
    }
}

#[tokio::test]
async fn a_panic_fails_only_its_own_turn() {
    let agent = agent().on_message(|ctx| {
        assert_ne!(ctx.message().text, "early");
        async move {
            assert_ne!(ctx.message().text, "late");
            Ok("Fine")
        }
    });
    let kit = TestKit::start([agent]).await.unwrap();
    for text in ["early", "late"] {
        assert_mentions(kit.say(text).await.unwrap_err(), text);
    }
    assert_eq!(sent_events(kit.emulator()), NOTICE.repeat(2));
    assert_eq!(texts(&kit.say("hi").await.unwrap()), ["Fine"]);
}

#[tokio::test]
async fn a_returned_answer_that_novu_refuses_still_closes_the_run() {
    let kit = TestKit::start([echo()]).await.unwrap();
    (0..3).for_each(|_| kit.emulator().inject(Fault::PlatformFailure { status: 403 }));
    assert_eq!(kind(kit.say("hi").await.unwrap_err()), ErrorKind::Delivery);
    assert_eq!(kit.emulator().deliveries()[0].outcome.as_deref(), Some("error"));
}

#[tokio::test]
async fn a_failed_reply_that_nobody_awaited_is_logged_and_reaches_on_error() {
    logs::install();
    let seen = Notes::<String>::new();
    let agent = agent().on_error(with!(seen => |error, _| {
        seen.add(error.to_string());
        Ok(())
    }));
    let agent = agent.on_message(|ctx| async move {
        drop(ctx.reply("Sent").await?.edit("Email takes no edits"));
        Ok(())
    });
    let kit = TestKit::builder([agent]).platform("email").start().await.unwrap();
    assert_mentions(kit.say("hi").await.unwrap_err(), "The turn's `edit msg_");
    assert_mentions(logs::take(), "The turn's `edit msg_");
    assert_mentions(&seen.all()[0], "The turn's `edit msg_");
    assert_eq!(texts(&kit.messages()), ["hi", "Sent"]);
}

#[tokio::test]
async fn a_turn_whose_end_cannot_reach_novu_fails_with_its_own_cause() {
    let kit = TestKit::start([echo()]).await.unwrap();
    (0..50).for_each(|_| kit.emulator().inject(Fault::RateLimit { retry_after: 600 }));
    assert_eq!(kind(kit.say("hi").await.unwrap_err()), ErrorKind::RateLimit);
}

struct PanicsWhenDropped;

impl Drop for PanicsWhenDropped {
    fn drop(&mut self) {
        panic!("in a destructor");
    }
}

#[tokio::test]
async fn the_deadline_cancels_a_hung_handler_and_frees_its_conversation() {
    pause_time();
    let contexts = Notes::<Context<Message>>::new();
    let agent = agent().on_message(with!(contexts => |ctx| {
        contexts.add(ctx.clone());
        let _guard = (ctx.message().text == "badly").then(|| PanicsWhenDropped);
        pending::<Result<(), BoxError>>().await
    }));
    let kit = TestKit::builder([agent]).turn_deadline(Duration::from_millis(20)).start().await.unwrap();
    for text in ["badly", "quietly"] {
        assert_eq!(kind(eventually(kit.say(text)).await.unwrap_err()), ErrorKind::TurnEnded);
    }
    assert_eq!(contexts.all().len(), 2);
    for ctx in contexts.all() {
        eventually(ctx.cancelled()).await;
        assert_eq!(ctx.reply("Late").await.unwrap_err().kind(), ErrorKind::TurnEnded);
    }
    assert_eq!(sent_events(kit.emulator()), NOTICE.repeat(2));
}

#[tokio::test]
async fn a_stop_is_noticed_at_the_next_request_and_is_no_error() {
    let (contexts, gate) = (Notes::<Context<Message>>::new(), Notes::<()>::new());
    let agent =
        agent().on_error(|_, _| async { Ok("on_error ran") }).on_message(with!(contexts, gate => |ctx| {
            ctx.reply("First").await?;
            contexts.add(ctx.clone());
            gate.reach(1).await;
            let _ = ctx.reply("Second").await;
            pending::<Result<(), BoxError>>().await
        }));
    let kit = TestKit::builder([agent]).platform("web_chat").start().await.unwrap();
    let stop = async {
        contexts.reach(1).await;
        tokio::join!(biased; kit.act(UserAction::Stop {}), async { gate.add(()) }).0
    };
    let (said, stopped) = tokio::join!(kit.say("hi"), stop);
    assert_eq!((texts(&said.unwrap()), stopped.unwrap()), (vec!["First"], vec![]));
    let ctx = &contexts.all()[0];
    assert!(ctx.is_cancelled());
    assert_eq!(ctx.resolve(None).unwrap_err().kind(), ErrorKind::TurnEnded);
    assert_eq!(sent_events(kit.emulator()), ["run-start", "message", "message", "aborted"]);
}

#[tokio::test]
async fn a_verb_after_the_handler_returned_fails_and_sends_nothing() {
    let contexts = Notes::<Context<Message>>::new();
    let agent = agent().on_message(with!(contexts => |ctx| {
        contexts.add(ctx);
        Ok(())
    }));
    let kit = TestKit::start([agent]).await.unwrap();
    kit.say("hi").await.unwrap();
    let ctx = &contexts.all()[0];
    assert_eq!(ctx.reply("Late").await.unwrap_err().kind(), ErrorKind::TurnEnded);
    assert_eq!((ctx.is_cancelled(), kit.emulator().request_count()), (false, 1));
}

#[tokio::test]
async fn a_turn_that_has_or_may_have_triggered_never_ends_with_not_applied() {
    pause_time();
    let agent = agent().on_message(|ctx| async move {
        ctx.trigger(Trigger::new("charge"))?;
        ctx.flush().await?;
        if ctx.message().text == "download" {
            ctx.download(&Attachment::new("document")).await?;
        }
        pending::<Result<(), BoxError>>().await
    });
    let kit = TestKit::builder([agent]).turn_deadline(Duration::from_secs(5)).start().await.unwrap();
    let outcome = async |text| {
        let Err(TestError::Handler(error)) = kit.say(text).await else { panic!("{text} did not fail") };
        error.downcast_ref::<NovuError>().unwrap().outcome()
    };
    assert_eq!(outcome("download").await, Outcome::Partial);
    assert_eq!(outcome("hang").await, Outcome::Partial);
    // The first request is the run's start. The deadline then finds the trigger in flight.
    let (novu, start) = (kit.emulator(), kit.emulator().request_count() + 1);
    novu.inject(Fault::Stall);
    novu.inject(Fault::HangAfterApplying);
    let release = async {
        novu.wait_for_requests(start).await;
        novu.release();
    };
    assert_eq!((tokio::join!(outcome("in flight"), release).0, kit.triggers().len()), (Outcome::Partial, 3));
}

#[tokio::test]
async fn a_long_answer_arrives_whole_on_telegram_or_ends_at_the_page_that_failed() {
    let answer = || ["a", "b", "c"].map(|letter| letter.repeat(3000) + "\n\n");
    let start = |ingest| {
        let agent = agent().on_message(move |_| async move { Ok(answer().concat()) });
        TestKit::builder([agent]).platform("telegram").ingest(ingest).start()
    };
    for ingest in [true, false] {
        assert_eq!(texts(&start(ingest).await.unwrap().say("hi").await.unwrap()), answer());
    }
    let kit = start(false).await.unwrap();
    // The first page's request uses up a fault that cannot strike it.
    kit.emulator().inject(Fault::ProviderFailure { status: 400 });
    kit.emulator().inject(Fault::PlatformFailure { status: 400 });
    assert_eq!(kind(kit.say("hi").await.unwrap_err()), ErrorKind::Delivery);
    let notice = "Something went wrong while processing your message. Please try again in a moment.";
    assert_eq!(texts(&kit.messages()), ["hi", &answer()[0], notice]);
}
