//! A turn that runs again, after a crash or in a queue.

use std::future::pending;

use novu_agents::{Agent, BoxError, ErrorKind, NovuError, Outcome, SUPPRESS, ToolCall, Trigger};
use novu_agents_emulator::Fault;
use serde_json::{Value, json};

use super::site::{Site, deliver, until};
use crate::rig::{Notes, agent, changed, echo, message, sent_events, signed, with};
use crate::support::{assert_mentions, logs, verdict};

on_stores!(sqlite postgres: [
    every_effect_that_was_sent_is_skipped_over_ingest,
    every_effect_that_was_sent_is_skipped_over_the_reply_route,
    a_broken_stream_is_finished_in_the_same_message,
    an_unsafe_effect_in_flight_is_unknown_and_not_resent,
    an_effect_that_only_waited_out_an_outage_is_sent,
    a_message_that_novu_took_for_failed_is_not_posted_again,
    a_crash_inside_once_is_unknown,
    after_three_lost_attempts_the_user_is_told_and_an_operator_can_retry,
    a_process_that_has_lost_its_lease_sends_nothing_more,
    a_delivery_that_cannot_be_read_is_set_aside,
    a_conversation_whose_row_cannot_be_read_goes_on,
    a_queues_retry_uses_the_journal,
]);

const UNKNOWN: (ErrorKind, Outcome) = (ErrorKind::Conflict, Outcome::Unknown);

/// Does one of everything, in other words each time. Its first attempt never ends.
fn busy(reached: &Notes) -> Agent {
    agent().on_message(with!(reached => |ctx| {
        let attempt = ctx.attempt();
        let working = ctx.reply(format!("Working {attempt}")).await?;
        working.edit("Nearly").await?;
        working.delete().await?;
        ctx.reply(format!("Found {attempt}")).await?;
        ctx.trigger(Trigger::new("charge").with_payload(json!({ "attempt": attempt })))?;
        ctx.request_tool_approval(ToolCall::new(format!("call-{attempt}"), "refund"), None).await?;
        let (asked, refund) = (ctx.ask("Why?")?, ctx.once("refund", async || Ok(attempt)).await?);
        ctx.flush().await?;
        reached.add(asked);
        if attempt == 1 {
            pending::<()>().await;
        }
        ctx.trigger(Trigger::new("charge"))?;
        Ok(format!("Refund {refund}, attempt {attempt}"))
    }))
}

async fn every_effect_is_skipped(site: Site, body: Value) {
    site.novu.switch(|switches| switches.human_interactions = true);
    let reached = Notes::new();
    let process = site.process(busy(&reached)).await;
    process.deliver(body).await;
    reached.reach(1).await;
    let before = site.replies();
    site.crash(process).await;

    let replies = site.settled(&site.started(busy(&reached)).await).await;
    assert_eq!((before.len(), &*before[0]), (3, "Found 1"));
    assert_eq!(replies, [&before[..], &["Refund 1, attempt 2".into()]].concat());
    assert_eq!(site.conversation().triggers.len(), 2);
    assert_eq!(reached.all()[0], reached.all()[1]);
}

async fn every_effect_that_was_sent_is_skipped_over_ingest(site: Site) {
    every_effect_is_skipped(site, message("hi")).await;
}

async fn every_effect_that_was_sent_is_skipped_over_the_reply_route(site: Site) {
    every_effect_is_skipped(site, changed(message("hi"), json!({ "eventsUrl": null }))).await;
}

async fn a_broken_stream_is_finished_in_the_same_message(site: Site) {
    let streaming = agent().on_message(|ctx| async move {
        let writer = ctx.stream_writer()?;
        writer.push("Hello ")?;
        if ctx.attempt() == 1 {
            pending::<()>().await;
        }
        writer.push("world")?;
        writer.finish().await?;
        Ok(())
    });
    let process = site.process(streaming.clone()).await;
    process.deliver(changed(message("hi"), json!({ "eventsUrl": null }))).await;
    until(async || site.sql("SELECT step FROM novu_agents_journal WHERE result <> ''").await.len() == 1)
        .await;
    site.crash(process).await;
    assert_eq!(site.settled(&site.started(streaming).await).await, ["Hello world"]);
}

/// Triggers once `gate` has a note, and notes how each failure came out.
fn charging(gate: &Notes<()>, failures: &Notes<(ErrorKind, Outcome)>) -> Agent {
    agent()
        .on_message(with!(gate => |ctx| {
            ctx.reply("Charging").await?;
            gate.reach(1).await;
            ctx.trigger(Trigger::new("charge"))?;
            ctx.flush().await?;
            Ok("Charged")
        }))
        .on_error(with!(failures => |error, _| {
            failures.add(verdict(error.downcast_ref::<NovuError>().unwrap()));
            Ok(SUPPRESS)
        }))
}

async fn an_unsafe_effect_in_flight_is_unknown_and_not_resent(site: Site) {
    let (gate, failures) = (Notes::new(), Notes::new());
    let process = site.process(charging(&gate, &failures)).await;
    process.deliver(message("hi")).await;
    site.novu.wait_for_requests(1).await;
    site.novu.inject(Fault::HangAfterApplying);
    gate.add(());
    until(async || site.conversation().triggers.len() == 1).await;
    site.crash(process).await;
    site.settled(&site.started(charging(&gate, &failures)).await).await;
    assert_eq!((failures.all(), site.conversation().triggers.len()), (vec![UNKNOWN], 1));
}

async fn an_effect_that_only_waited_out_an_outage_is_sent(site: Site) {
    let (gate, failures) = (Notes::new(), Notes::new());
    let process = site.process(charging(&gate, &failures)).await;
    process.deliver(message("hi")).await;
    site.novu.wait_for_requests(1).await;
    site.novu.inject(Fault::RateLimit { retry_after: 300 });
    gate.add(());
    site.novu.wait_for_requests(2).await;
    until(async || site.sql("SELECT step FROM novu_agents_journal WHERE result = ''").await.is_empty()).await;
    site.crash(process).await;
    assert_eq!(site.settled(&site.started(charging(&gate, &failures)).await).await, ["Charging", "Charged"]);
    assert_eq!((failures.all(), site.conversation().triggers.len()), (vec![], 1));
}

async fn a_message_that_novu_took_for_failed_is_not_posted_again(site: Site) {
    let outcomes = Notes::<Outcome>::new();
    let hopeful = agent().on_message(with!(outcomes => |ctx| {
        outcomes.add(ctx.reply("Hello").await.unwrap_err().outcome());
        if ctx.attempt() == 1 {
            pending::<()>().await;
        }
        Ok(())
    }));
    let process = site.process(hopeful.clone()).await;
    site.novu.inject(Fault::PostedThenFailed);
    process.deliver(message("hi")).await;
    outcomes.reach(1).await;
    site.crash(process).await;
    assert_eq!(site.settled(&site.started(hopeful).await).await, ["Hello"]);
    assert_eq!(outcomes.all(), [Outcome::Unknown; 2]);
}

async fn a_crash_inside_once_is_unknown(site: Site) {
    let refunds = Notes::<()>::new();
    let refunding = agent().on_message(with!(refunds => |ctx| {
        let refund = async || {
            refunds.add(());
            pending::<Result<(), BoxError>>().await
        };
        let error = ctx.once("refund", refund).await.unwrap_err();
        Ok(format!("{:?}", verdict(error.downcast_ref().unwrap())))
    }));
    let process = site.process(refunding.clone()).await;
    process.deliver(message("hi")).await;
    refunds.reach(1).await;
    site.crash(process).await;
    assert_eq!(site.settled(&site.started(refunding).await).await, ["(Conflict, Unknown)"]);
    assert_eq!(refunds.all().len(), 1);
}

async fn after_three_lost_attempts_the_user_is_told_and_an_operator_can_retry(site: Site) {
    let attempts = Notes::<u32>::new();
    let fatal = agent().on_message(with!(attempts => |ctx| {
        if ctx.message().text == "fatal" {
            ctx.trigger(Trigger::new("charge"))?;
            ctx.flush().await?;
            attempts.add(ctx.attempt());
            if ctx.attempt() <= 3 {
                pending::<()>().await;
            }
        }
        Ok(ctx.message().text.clone())
    }));
    for count in 1..=3 {
        let process = site.process(fatal.clone()).await;
        process.deliver(message("fatal")).await;
        process.deliver(message("next")).await;
        attempts.reach(count).await;
        site.crash(process).await;
    }
    let replies = site.settled(&site.started(fatal.clone()).await).await;
    assert_eq!(replies, ["The agent could not finish that. Please try again.", "next"]);
    let failed = site.admin().failed().await.unwrap();
    assert_eq!((failed.len(), attempts.all()), (1, vec![1, 2, 3]));
    assert_mentions(&failed[0].reason, "Three processes were lost");

    site.admin().retry(&failed[0].id).await.unwrap();
    assert_eq!(site.settled(&site.started(fatal).await).await[2..], ["fatal"]);
    assert_eq!((site.conversation().triggers.len(), attempts.all()), (1, vec![1, 2, 3, 4]));
    assert_eq!(site.admin().retry(&failed[0].id).await.unwrap_err().kind(), ErrorKind::NotFound);
}

async fn a_process_that_has_lost_its_lease_sends_nothing_more(site: Site) {
    let (gates, failures) = ([Notes::new(), Notes::new()], Notes::new());
    let first = site.builder(charging(&gates[0], &failures)).max_concurrent_turns(1).build().unwrap();
    deliver(&first, message("hi")).await;
    site.novu.wait_for_requests(1).await;
    gates[1].add(());
    let second = site.started(charging(&gates[1], &failures)).await;
    until(async || {
        site.sql("UPDATE novu_agents_conversations SET ready_at = 0 WHERE ready_at IS NOT NULL").await;
        site.conversation().triggers.len() == 1
    })
    .await;
    site.settled(&second).await;
    let sent = site.novu.request_count();
    gates[0].add(());
    assert_eq!(site.settled(&first).await, ["Charging", "Charged"]);
    assert_eq!((site.novu.request_count(), failures.all()), (sent, vec![]));
    assert_mentions(logs::take(), "has lost the turn's lease");
}

/// Leaves deliveries waiting in the store.
async fn store_unrun(site: &Site, texts: &[&str]) {
    let bridge = site.bridge(agent().on_message(|_| pending::<Result<(), BoxError>>()));
    for text in texts {
        deliver(&bridge, message(text)).await;
    }
    bridge.close(Some(std::time::Duration::ZERO)).await;
}

async fn a_delivery_that_cannot_be_read_is_set_aside(site: Site) {
    store_unrun(&site, &["garbled", "missing", "sound"]).await;
    site.sql("UPDATE novu_agents_deliveries SET body = '{' WHERE body LIKE '%garbled%'").await;
    site.sql("UPDATE novu_agents_deliveries SET body = NULL WHERE body LIKE '%missing%'").await;
    assert_eq!(site.settled(&site.started(echo()).await).await, ["You said sound"]);
    assert_eq!(site.admin().status().await.unwrap().failed, 2);
    assert_mentions(logs::take(), "cannot be read, and is set aside");
}

async fn a_conversation_whose_row_cannot_be_read_goes_on(site: Site) {
    store_unrun(&site, &["earlier"]).await;
    site.sql("UPDATE novu_agents_conversations SET lane = 'garbled', memory = 'garbled'").await;
    let bridge = site.bridge(echo());
    deliver(&bridge, message("later")).await;
    site.admin().retry(&site.admin().failed().await.unwrap()[0].id).await.unwrap();
    assert_eq!(site.settled(&bridge).await, ["You said later", "You said earlier"]);
}

async fn a_queues_retry_uses_the_journal(site: Site) {
    let flaky = agent().on_message(|ctx| async move {
        ctx.trigger(Trigger::new("charge"))?;
        let refund = ctx.once("refund", async || Ok(ctx.attempt())).await?;
        ctx.reply("Charged").await?;
        if ctx.attempt() == 1 {
            Err("no database".into())
        } else {
            Ok(format!("Refund {refund}, attempt {}", ctx.attempt()))
        }
    });
    let delivery = site.bridge(flaky.clone()).accept(&signed(message("hi"))).delivery.unwrap();
    assert_eq!(
        site.bridge(flaky.clone()).run(&delivery, false).await.unwrap_err().to_string(),
        "no database"
    );
    for _ in 0..2 {
        site.bridge(flaky.clone()).run(&delivery, true).await.unwrap();
    }
    assert_eq!(site.replies(), ["Charged", "Refund 1, attempt 2"]);
    assert_eq!(sent_events(&site.novu).iter().filter(|event| *event == "message").count(), 2);
    assert_eq!(site.conversation().triggers.len(), 1);
}
