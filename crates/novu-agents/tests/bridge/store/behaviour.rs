//! What holds in one process, whichever store it has.

use novu_agents::{BoxError, ErrorKind, Outcome, ToolCall};
use serde_json::{Value, json};

use super::site::{Site, deliver, status};
use crate::rig::{Notes, agent, changed, gated, message, sent_events, with};
use crate::support::{CONVERSATION, verdict};

on_stores!(memory sqlite postgres: [
    each_delivery_runs_once_and_in_order,
    a_turn_sees_what_those_before_it_said_set_and_asked,
    only_a_full_conversation_is_refused,
    turns_past_the_most_at_once_wait,
    a_handlers_own_error_is_not_tried_again,
    a_second_click_runs_nothing,
    once_remembers_its_result_and_does_not_repeat_a_failure,
    forgetting_a_conversation_ends_its_turns_and_no_others,
]);

fn elsewhere(site: &Site, text: &str) -> Value {
    changed(message(text), json!({ "conversationId": site.novu.open_conversation("slack") }))
}

async fn each_delivery_runs_once_and_in_order(site: Site) {
    let (started, gate) = (Notes::new(), Notes::new());
    let bridge = site.bridge(gated(&started, &gate));
    tokio::join!(deliver(&bridge, message("1")), deliver(&bridge, message("1")));
    for text in ["2", "1", "3", "2"] {
        deliver(&bridge, message(text)).await;
    }
    gate.add("open");
    started.reach(3).await;
    deliver(&bridge, message("1")).await;
    assert_eq!(site.settled(&bridge).await, ["You said 1", "You said 2", "You said 3"]);
    assert_eq!(started.all(), ["1", "2", "3"]);
}

async fn a_turn_sees_what_those_before_it_said_set_and_asked(site: Site) {
    let (gate, seen) = (Notes::<()>::new(), Notes::<Value>::new());
    let bridge = site.bridge(agent().on_message(with!(gate, seen => |ctx| {
        gate.reach(1).await;
        if ctx.message().text == "first" {
            ctx.metadata().set("job", "started")?;
            ctx.reply("Looking").await?;
            ctx.request_tool_approval(ToolCall::new("call", "refund"), None).await?;
        } else {
            let history = Value::from_iter(ctx.history().iter().map(|entry| entry.content.as_str()));
            seen.add(json!([ctx.conversation().metadata, history]));
        }
        Ok(())
    })));
    deliver(&bridge, message("first")).await;
    deliver(&bridge, message("second")).await;
    gate.add(());
    assert_eq!(
        seen.reach(1).await,
        [json!([{ "job": "started" }, ["Looking", "Approval required: refund", "second"]])]
    );
}

async fn only_a_full_conversation_is_refused(site: Site) {
    let (started, gate) = (Notes::new(), Notes::new());
    let bridge = site.builder(gated(&started, &gate)).max_waiting_per_conversation(2).build().unwrap();
    for (text, expected) in [("running", 200), ("1", 200), ("2", 200), ("3", 503), ("2", 200)] {
        assert_eq!(status(&bridge, message(text)).await, expected, "{text}");
    }
    deliver(&bridge, elsewhere(&site, "elsewhere")).await;
    assert_eq!(started.reach(2).await, ["running", "elsewhere"]);
    gate.add("open");
    started.reach(4).await;
    deliver(&bridge, message("3")).await;
    assert_eq!(site.settled(&bridge).await, ["You said running", "You said 1", "You said 2", "You said 3"]);
}

async fn turns_past_the_most_at_once_wait(site: Site) {
    let (steps, gate) = (Notes::<&str>::new(), Notes::<()>::new());
    let agent = agent().on_message(with!(steps, gate => |ctx| {
        steps.add("start");
        gate.reach(1).await;
        ctx.reply("Done").await?;
        steps.add("end");
        Ok(())
    }));
    let bridge = site.builder(agent).max_concurrent_turns(1).build().unwrap();
    for text in ["a", "b", "c"] {
        deliver(&bridge, elsewhere(&site, text)).await;
    }
    gate.add(());
    assert_eq!(steps.reach(6).await, ["start", "end"].repeat(3));
}

async fn a_handlers_own_error_is_not_tried_again(site: Site) {
    let attempts = Notes::<u32>::new();
    let bridge = site.bridge(agent().on_message(with!(attempts => |ctx| {
        attempts.add(ctx.attempt());
        Err::<(), BoxError>("no database".into())
    })));
    deliver(&bridge, message("hi")).await;
    site.settled(&bridge).await;
    assert_eq!(attempts.all(), [1]);
    assert_eq!(sent_events(&site.novu), ["run-start", "run-error", "channel.typing"]);
}

/// A click whose history has nothing of the request or of any other click.
pub fn click(id: &str, button: &str) -> Value {
    let action = json!({ "id": format!("tool-approval:{button}:call") });
    changed(message(id), json!({ "event": "onAction", "message": null, "history": [], "action": action }))
}

async fn a_second_click_runs_nothing(site: Site) {
    let decisions = Notes::<bool>::new();
    let bridge = site.bridge(agent().on_tool_approval(with!(decisions => |ctx| {
        decisions.add(ctx.decision().approved);
        Ok(())
    })));
    deliver(&bridge, click("first", "deny")).await;
    site.novu.wait_for_requests(1).await;
    deliver(&bridge, click("second", "approve")).await;
    site.settled(&bridge).await;
    assert_eq!(decisions.all(), [false]);
}

async fn once_remembers_its_result_and_does_not_repeat_a_failure(site: Site) {
    let bridge = site.bridge(agent().on_message(|ctx| async move {
        let first: u32 = ctx.once("refund", async || Ok(88)).await?;
        let second: u32 = ctx.once("refund", async || Ok(99)).await?;
        let failure = ctx.once::<(), _>("charge", async || Err("declined".into())).await.unwrap_err();
        let again = ctx.once("charge", async || Ok(())).await.unwrap_err();
        assert_eq!(verdict(again.downcast_ref().unwrap()), (ErrorKind::Conflict, Outcome::Unknown));
        Ok(format!("{first} {second} {failure}"))
    }));
    deliver(&bridge, message("hi")).await;
    deliver(&bridge, message("again")).await;
    assert_eq!(site.settled(&bridge).await, ["88 88 declined"; 2]);
}

async fn forgetting_a_conversation_ends_its_turns_and_no_others(site: Site) {
    let (started, gate, ends) = (Notes::<String>::new(), Notes::<()>::new(), Notes::<()>::new());
    let bridge = site.bridge(agent().on_message(with!(started, gate, ends => |ctx| {
        tokio::spawn(futures_util::FutureExt::map(ctx.cancelled(), move |()| ends.add(())));
        started.add(&ctx.message().text);
        gate.reach(1).await;
        Ok("Done")
    })));
    let other = elsewhere(&site, "elsewhere");
    for body in [&message("running"), &message("waiting"), &other] {
        deliver(&bridge, body).await;
    }
    started.reach(2).await;
    bridge.forget(CONVERSATION).await.unwrap();
    ends.reach(1).await;
    gate.add(());
    deliver(&bridge, message("waiting")).await;
    assert_eq!(site.settled(&bridge).await, [""; 0]);
    assert_eq!(started.all(), ["running", "elsewhere"]);
    assert_eq!(site.novu.conversation(other["conversationId"].as_str().unwrap()).unwrap().messages.len(), 1);
}
