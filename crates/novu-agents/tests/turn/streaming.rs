//! Streamed answers.

use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use novu_agents::{BoxError, ConversationRef, ErrorKind, Outcome};
use novu_agents_emulator::{Fault, RandomFaults};
use novu_agents_protocol::channels::{Generation, Streaming};
use tokio::time::Instant;

use crate::rig::Rig;
use crate::support::{pause_time, verdict};

/// The markdown of each post and edit that was sent.
fn bodies(rig: &Rig) -> Vec<String> {
    rig.events().iter().filter_map(|event| event["content"]["markdown"].as_str().map(String::from)).collect()
}

#[tokio::test]
async fn drafts_are_balanced_and_paced_and_the_final_text_is_the_input() {
    pause_time();
    let rig = Rig::on("slack").await;
    let chunks =
        ["It is **very", " late**. See [the", " guide](https://example.com).\n\n```sh\nls", " -l\n```\n"];
    let started = Instant::now();
    let message = rig.turn(async |turn| {
        let writer = turn.stream_writer()?;
        for (sent, chunk) in chunks.into_iter().enumerate() {
            rig.novu.wait_for_requests(sent).await;
            writer.push(chunk)?;
        }
        writer.finish().await
    });
    let message = message.await.unwrap().unwrap();
    let fenced = "It is **very late**. See [the guide](https://example.com).\n\n```sh\nls\n```";
    assert_eq!(bodies(&rig), ["It is **very**", "It is **very late**. See", fenced, &chunks.concat()]);
    assert_eq!(rig.batches(), ["message", "edit", "edit", "edit"]);
    assert_eq!(rig.seen().messages[0].client_id.as_deref(), Some(message.id()));
    assert!(started.elapsed() >= Duration::from_secs(3), "Slack takes an edit a second");
}

#[tokio::test]
async fn no_blank_body_is_sent() {
    let rig = Rig::on("slack").await;
    let slowly = |chunks: &'static [&str]| {
        stream::iter(chunks).then(async |chunk| {
            tokio::task::yield_now().await;
            chunk
        })
    };
    rig.turn(async |turn| {
        assert!(turn.stream(slowly(&[])).await?.is_none());
        assert!(turn.stream(slowly(&["", " ", "\n\u{feff}"])).await?.is_none());
        assert_eq!(rig.novu.request_count(), 0);
        turn.stream(slowly(&["", "\n", "**", "", "Hi**"])).await
    })
    .await
    .unwrap();
    assert_eq!(bodies(&rig), ["\n**Hi**"; 2]);
}

/// Streams `first`, and once that is posted, `rest`, whose edit meets the platform's 400.
async fn refuse_last_edit(rig: &Rig, first: &str, rest: &str) -> novu_agents::Result<()> {
    rig.keyed("job", async |turn| {
        let (writer, posted) = (turn.stream_writer()?, rig.novu.request_count() + 1);
        writer.push(first)?;
        rig.novu.wait_for_requests(posted).await;
        turn.flush().await?;
        rig.novu.inject(Fault::PlatformFailure { status: 400 });
        writer.push(rest)?;
        writer.finish().await.map(drop)
    })
    .await
}

#[tokio::test]
async fn a_failed_last_edit_reaches_the_caller() {
    for (platform, rest) in [("slack", " there"), ("telegram", " there"), ("slack", "")] {
        let rig = Rig::on(platform).await;
        let error = refuse_last_edit(&rig, "Hello", rest).await.unwrap_err();
        assert_eq!((error.kind(), error.status()), (ErrorKind::Delivery, Some(400)));
        assert_eq!(rig.texts(), ["Hello"]);
    }
}

#[tokio::test]
async fn telegrams_refusal_of_an_edit_that_changes_nothing_is_no_failure() {
    for rest in ["", "\n"] {
        let rig = Rig::on("telegram").await;
        refuse_last_edit(&rig, "Hello", rest).await.unwrap();
        assert_eq!(rig.batches(), ["message", "edit"]);
    }
}

#[tokio::test]
async fn a_thousand_tokens_a_second_against_429s_are_merged_and_arrive_whole() {
    pause_time();
    let rig = Rig::on("slack").await;
    let limits = [Fault::PlatformFailure { status: 429 }, Fault::RateLimit { retry_after: 0 }];
    limits.into_iter().for_each(|fault| rig.novu.inject(fault));
    rig.novu.inject_random(RandomFaults::new(0.3, 1).among(limits));
    let tokens: Vec<_> = (0..2500).map(|number| format!("{} ", number % 100)).collect();
    let started = Instant::now();
    let model = stream::iter(tokens.iter().zip(0..)).then(async |(token, number)| {
        tokio::time::sleep_until(started + Duration::from_millis(number)).await;
        token
    });
    rig.turn(async |turn| turn.stream(model).await).await.unwrap();
    assert_eq!(rig.texts(), [tokens.concat()]);
    assert!(u64::from(rig.seen().messages[0].edits) <= started.elapsed().as_secs() + 1);
}

#[tokio::test]
async fn a_draft_that_is_lost_is_made_up_for() {
    pause_time();
    let rig = Rig::on("slack").await.without_retries();
    rig.turn(async |turn| {
        let writer = turn.stream_writer()?;
        writer.push("One")?;
        rig.novu.wait_for_requests(1).await;
        turn.flush().await?;
        rig.novu.inject(Fault::DropRequest);
        writer.push(" two")?;
        rig.novu.wait_for_requests(2).await;
        writer.finish().await
    })
    .await
    .unwrap();
    assert_eq!(bodies(&rig), ["One", "One two", "One two"]);
}

#[tokio::test]
async fn ten_thousand_characters_roll_over_on_telegram_splitting_no_character_or_fence() {
    let rig = Rig::on("telegram").await;
    let section = format!("{}\n\n```\n{}```\n\n", "Family 👩‍👩‍👧‍👦 ".repeat(20), "let code = 1;\n".repeat(50));
    let text = section.repeat(10);
    assert!(text.chars().count() >= 10_000);
    let last = rig.turn(async |turn| turn.stream(stream::iter(text.chars().map(String::from))).await);
    let (last, pages) = (last.await.unwrap().unwrap(), rig.texts());
    assert_eq!(pages.concat(), text);
    assert!((3..=4).contains(&pages.len()));
    assert_eq!(rig.seen().messages.pop().unwrap().client_id.as_deref(), Some(last.id()));
    assert!(bodies(&rig).iter().all(|body| body.encode_utf16().count() <= 4096));
    for page in pages {
        assert_eq!(
            (page.matches("```").count() % 2, page.matches("👩‍👩‍👧‍👦").count()),
            (0, page.matches('👦').count())
        );
    }
}

#[tokio::test]
async fn a_channel_that_cannot_edit_gets_typing_and_then_the_whole_text() {
    for platform in
        [Some("whatsapp"), Some("email"), Some("sendblue"), Some("photon_imessage"), Some("new"), None]
    {
        let mut rig = Rig::on(platform.unwrap_or("slack")).await;
        rig.conversation.platform = platform.map(Into::into);
        rig.turn(async |turn| {
            let writer = turn.stream_writer()?;
            writer.push("One ")?;
            turn.flush().await?;
            writer.push("two")?;
            writer.finish().await
        })
        .await
        .unwrap();
        assert_eq!(rig.batches(), ["on", "message", "off"], "{platform:?}");
        assert_eq!(rig.texts(), ["One two"]);
    }
}

#[tokio::test]
async fn when_the_producer_fails_the_text_so_far_stays_and_its_error_reaches_the_caller() {
    for platform in ["slack", "whatsapp"] {
        let rig = Rig::on(platform).await;
        let chunks = stream::iter([Ok("It is **ve"), Ok("ry"), Err("the model is down"), Ok("never read")]);
        let result: Result<_, BoxError> =
            rig.client.turn(rig.conversation.clone(), async |turn| turn.try_stream(chunks).await).await;
        assert_eq!(result.unwrap_err().to_string(), "the model is down");
        assert_eq!((rig.texts(), rig.seen().typing), (vec!["It is **very**".into()], None));
    }
}

#[tokio::test]
async fn a_stream_left_open_shows_its_text_before_the_turn_resolves() {
    let rig = Rig::on("whatsapp").await;
    let writer = rig.turn(async |turn| {
        let writer = turn.stream_writer()?;
        writer.push("So far").and(turn.resolve(None)).map(|()| writer)
    });
    assert_eq!(writer.await.unwrap().push("Late").unwrap_err().kind(), ErrorKind::TurnEnded);
    assert_eq!(rig.batches(), ["on", "message", "resolve", "off"]);
}

#[tokio::test]
async fn a_slow_novu_neither_slows_the_producer_nor_grows_a_backlog() {
    let rig = Rig::on("web_chat").await;
    rig.novu.inject(Fault::Stall);
    let model = stream::iter(0..=5000).then(async |number| {
        match number {
            1 => drop(rig.novu.wait_for_requests(1).await),
            5000 => rig.novu.release(),
            _ => tokio::task::yield_now().await,
        }
        "word "
    });
    rig.turn(async |turn| turn.stream(model).await).await.unwrap();
    assert_eq!(bodies(&rig), ["word".into(), "word ".repeat(5001)]);
}

#[tokio::test]
async fn a_first_post_that_may_have_arrived_is_not_repeated_and_stops_the_producer() {
    let rig = Rig::on("slack").await;
    rig.novu.inject(Fault::PostedThenFailed);
    let error = rig.turn(async |turn| turn.stream(stream::repeat("a ")).await).await.unwrap_err();
    assert_eq!((verdict(&error), rig.novu.request_count()), ((ErrorKind::Delivery, Outcome::Unknown), 1));
}

#[test]
fn where_edits_are_rows_a_minute_costs_few_of_them_and_ten_minutes_leave_half_the_history() {
    let rows = |platform: &str, generation, seconds| {
        let channel = Streaming::of(&ConversationRef::new("a", "c").with_platform(platform), generation);
        let mut elapsed = Duration::ZERO;
        let drafts = (0..).take_while(|&sent| {
            let is_running = elapsed.as_secs() < seconds;
            elapsed += channel.pause_after("Some words", sent);
            is_running
        });
        drafts.count() + 1
    };
    for (platform, generation) in
        [("slack", Generation::V3_19), ("telegram", Generation::Unknown), ("web_chat", Generation::Later)]
    {
        assert!((10..=12).contains(&rows(platform, generation, 60)));
        assert!(rows(platform, generation, 600) <= 25);
    }
    assert_eq!(rows("slack", Generation::Later, 60), 61);
}

#[tokio::test]
async fn a_minute_s_answer_costs_at_most_fifteen_rows_also_over_several_messages() {
    pause_time();
    let minute = async |platform| {
        let rig = Rig::on(platform).await;
        let started = Instant::now();
        // Forty tokens a second.
        let model = stream::iter(0..2400).then(async |number| {
            tokio::time::sleep_until(started + Duration::from_millis(25 * number)).await;
            "word "
        });
        rig.keyed("job", async |turn| turn.stream(model).await).await.unwrap();
        assert_eq!((bodies(&rig)[0].as_str(), rig.texts().concat().matches("word").count()), ("word", 2400));
        println!("{platform}: {} rows, {} messages", bodies(&rig).len(), rig.texts().len());
        assert!(bodies(&rig).len() <= 15);
    };
    tokio::join!(minute("slack"), minute("telegram"), minute("web_chat"));
}

#[tokio::test]
async fn flush_waits_for_a_reply_that_is_behind_a_streams_first_words() {
    pause_time();
    let rig = Rig::on("slack").await;
    rig.turn(async |turn| {
        let slow = stream::once(tokio::time::sleep(Duration::from_secs(1))).map(|()| "first");
        let later = async {
            drop(turn.reply("second"));
            turn.flush().await.map(|()| rig.texts())
        };
        let (streamed, flushed) = tokio::join!(biased; turn.stream(slow), later);
        assert_eq!(flushed?, ["first", "second"]);
        streamed
    })
    .await
    .unwrap();
}
