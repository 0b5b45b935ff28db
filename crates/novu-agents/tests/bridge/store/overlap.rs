//! Messages that arrive during a turn, or close together.

use std::time::{Duration, Instant};

use novu_agents::{Agent, Context, Message, Overlap, Trigger};
use serde_json::json;

use super::site::{Site, deliver};
use crate::rig::{Notes, agent, changed, entry, message, sent_events, with};

on_stores!(memory sqlite postgres: [
    merge_joins_the_messages_that_waited_up_to_a_click,
    a_merged_turn_has_the_earlier_answer_before_its_messages,
    interrupt_cancels_with_no_notice_and_repeats_no_effect,
    a_clicks_turn_is_not_interrupted,
    quiet_holds_a_turn_until_the_user_has_paused,
]);

pub fn joined(ctx: &Context<Message>) -> String {
    Vec::from_iter(ctx.messages().iter().map(|message| message.text.as_str())).join("+")
}

fn click() -> serde_json::Value {
    changed(message("click"), json!({ "event": "onAction", "message": null, "action": { "id": "go" } }))
}

/// Answers with its messages, and a click with `click`, once `gate` has a note.
fn joining(overlap: Overlap, started: &Notes, gate: &Notes<()>) -> Agent {
    agent()
        .overlap(overlap)
        .on_message(with!(started, gate => |ctx| {
            started.add(joined(&ctx));
            gate.reach(1).await;
            Ok(format!("{} to {}", joined(&ctx), ctx.message().text))
        }))
        .on_action(with!(started, gate => |_| {
            started.add("click");
            gate.reach(1).await;
            Ok("click")
        }))
}

async fn merge_joins_the_messages_that_waited_up_to_a_click(site: Site) {
    let (started, gate) = (Notes::new(), Notes::new());
    let bridge = site.bridge(joining(Overlap::Merge, &started, &gate));
    deliver(&bridge, message("a")).await;
    started.reach(1).await;
    for body in [message("b"), message("c"), click(), message("d"), message("b")] {
        deliver(&bridge, body).await;
    }
    gate.add(());
    assert_eq!(site.settled(&bridge).await, ["a to a", "b+c to c", "click", "d to d"]);
}

async fn a_merged_turn_has_the_earlier_answer_before_its_messages(site: Site) {
    let (seen, gate) = (Notes::<Vec<String>>::new(), Notes::<()>::new());
    let bridge = site.bridge(agent().overlap(Overlap::Merge).on_message(with!(seen, gate => |ctx| {
        seen.add(Vec::from_iter(ctx.llm_messages().into_iter().map(|message| message.content)));
        gate.reach(1).await;
        Ok("Answer")
    })));
    let history = ["a", "b", "c"].map(|text| entry("subscriber", text));
    for (index, text) in ["a", "b", "c"].into_iter().enumerate() {
        deliver(&bridge, changed(message(text), json!({ "history": history[..=index] }))).await;
        seen.reach(1).await;
    }
    gate.add(());
    assert_eq!(seen.reach(2).await[1], ["a", "Answer", "b", "c"]);
}

async fn interrupt_cancels_with_no_notice_and_repeats_no_effect(site: Site) {
    let (started, refunds) = (Notes::<String>::new(), Notes::<()>::new());
    let bridge =
        site.bridge(agent().overlap(Overlap::Interrupt).on_message(with!(started, refunds => |ctx| {
            let refund = async || {
                refunds.add(());
                Ok(())
            };
            ctx.once("refund", refund).await?;
            ctx.trigger(Trigger::new("receipt"))?;
            ctx.trigger(Trigger::new("log").with_payload(json!({ "text": ctx.message().text })))?;
            ctx.flush().await?;
            started.add(joined(&ctx));
            if ctx.messages().len() < 3 {
                std::future::pending::<()>().await;
            }
            Ok(joined(&ctx))
        })));
    for (index, text) in ["a", "b", "c"].into_iter().enumerate() {
        deliver(&bridge, message(text)).await;
        started.reach(index + 1).await;
    }
    assert_eq!(site.settled(&bridge).await, ["a+b+c"]);
    assert_eq!(started.all(), ["a", "a+b", "a+b+c"]);
    let triggers =
        Vec::from_iter(site.conversation().triggers.into_iter().map(|trigger| trigger.workflow_id));
    assert_eq!(triggers, ["receipt", "log", "log", "log"]);
    assert_eq!(refunds.all().len(), 1);
    assert_eq!(sent_events(&site.novu).iter().filter(|event| *event == "aborted").count(), 2);
}

async fn a_clicks_turn_is_not_interrupted(site: Site) {
    let (started, gate) = (Notes::new(), Notes::new());
    let bridge = site.bridge(joining(Overlap::Interrupt, &started, &gate));
    deliver(&bridge, click()).await;
    started.reach(1).await;
    deliver(&bridge, message("a")).await;
    deliver(&bridge, message("b")).await;
    gate.add(());
    assert_eq!(site.settled(&bridge).await, ["click", "a+b to b"]);
}

async fn quiet_holds_a_turn_until_the_user_has_paused(site: Site) {
    let (started, gate, quiet) = (Notes::new(), Notes::new(), Duration::from_secs(2));
    let bridge = site.started(joining(Overlap::Merge, &started, &gate).quiet(quiet)).await;
    gate.add(());
    deliver(&bridge, message("a")).await;
    let last_written = Instant::now();
    deliver(&bridge, message("b")).await;
    assert_eq!(started.reach(1).await, ["a+b"]);
    // A store's clock counts whole milliseconds.
    assert!(last_written.elapsed() + Duration::from_millis(1) >= quiet);
}

#[tokio::test]
async fn closing_a_bridge_with_no_store_answers_a_message_that_waits_for_a_pause() {
    let (site, started, gate) = (Site::memory().await.unwrap(), Notes::new(), Notes::new());
    let bridge = site.bridge(joining(Overlap::Queue, &started, &gate).quiet(Duration::from_secs(3000)));
    gate.add(());
    deliver(&bridge, message("a")).await;
    assert_eq!(site.settled(&bridge).await, ["a to a"]);
}
