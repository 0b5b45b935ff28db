//! Several bridges over one database.

use std::time::Duration;

use futures_util::FutureExt;
use novu_agents::{Overlap, Trigger};
use serde_json::{Value, json};

use super::behaviour::click;
use super::overlap::joined;
use super::site::{Site, deliver};
use crate::rig::{Notes, agent, changed, echo, entry, eventually, gated, message, sent_events, signed, with};
use crate::support::{CONVERSATION, KEY};

on_stores!(sqlite postgres: [
    four_workers_keep_the_order_and_fire_each_trigger_once,
    workers_that_start_together_make_the_schema_once,
    a_repeat_under_finish_before_response_waits_for_the_other_process,
    a_click_is_judged_by_what_another_process_saw,
    a_message_to_another_process_interrupts,
    closing_leaves_waiting_turns_and_hands_back_the_running_one,
    a_history_goes_back_past_novus_fifty,
    no_key_or_inline_file_is_stored_and_forget_erases_the_rest,
    what_is_past_the_retention_is_swept,
]);

async fn four_workers_keep_the_order_and_fire_each_trigger_once(site: Site) {
    let agent = agent().on_message(|ctx| async move {
        ctx.trigger(Trigger::new("charge"))?;
        Ok(ctx.message().text.clone())
    });
    let bridges = [(); 4].map(|()| site.bridge(agent.clone()));
    let texts = Vec::from_iter((0..40).map(|number| number.to_string()));
    for (index, text) in texts.iter().enumerate() {
        tokio::join!(
            deliver(&bridges[index % 4], message(text)),
            deliver(&bridges[(index + 1) % 4], message(text))
        );
    }
    assert_eq!(site.settled(&bridges[0]).await, texts);
    assert_eq!(site.conversation().triggers.len(), 40);
}

async fn workers_that_start_together_make_the_schema_once(site: Site) {
    futures_util::future::join_all((0..6).map(|_| site.started(echo()))).await;
    assert_eq!(site.sql("SELECT CAST(version AS TEXT) FROM novu_agents_schema").await, ["1"]);
}

async fn a_repeat_under_finish_before_response_waits_for_the_other_process(site: Site) {
    let (started, gate) = (Notes::new(), Notes::new());
    let [first, second] =
        [(); 2].map(|()| site.builder(gated(&started, &gate)).finish_before_response(true).build().unwrap());
    assert!(first.handle(signed(message("hi"))).now_or_never().is_none());
    started.reach(1).await;
    let mut repeat = Box::pin(deliver(&second, message("hi")));
    assert!((&mut repeat).now_or_never().is_none());
    // Its connection has then dealt with the repeat.
    second.forget("none").await.unwrap();
    assert!((&mut repeat).now_or_never().is_none());
    gate.add("open");
    repeat.await;
    assert_eq!((site.replies(), started.all().len()), (vec!["You said hi".to_owned()], 1));
}

async fn a_click_is_judged_by_what_another_process_saw(site: Site) {
    let decisions = Notes::<bool>::new();
    for button in ["deny", "approve"] {
        let bridge = site.bridge(agent().on_tool_approval(with!(decisions => |ctx| {
            decisions.add(ctx.decision().approved);
            Ok(())
        })));
        deliver(&bridge, click(button, button)).await;
        site.settled(&bridge).await;
    }
    assert_eq!(decisions.all(), [false]);
}

async fn a_message_to_another_process_interrupts(site: Site) {
    let started = Notes::<()>::new();
    let agent = agent().overlap(Overlap::Interrupt).on_message(with!(started => |ctx| {
        started.add(());
        if ctx.messages().len() == 1 {
            std::future::pending::<()>().await;
        }
        Ok(joined(&ctx))
    }));
    let [first, second] = [(); 2].map(|()| site.bridge(agent.clone()));
    deliver(&first, message("a")).await;
    started.reach(1).await;
    deliver(&second, message("b")).await;
    assert_eq!(site.settled(&first).await, ["a+b"]);
}

async fn closing_leaves_waiting_turns_and_hands_back_the_running_one(site: Site) {
    let attempts = Notes::<u32>::new();
    let agent = agent().on_message(with!(attempts => |ctx| {
        attempts.add(ctx.attempt());
        if ctx.message().text == "running" && ctx.attempt() < 5 {
            std::future::pending::<()>().await;
        }
        Ok(ctx.message().text.clone())
    }));
    // More often than a turn may be lost.
    for count in 1..5 {
        let bridge = site.builder(agent.clone()).shutdown_timeout(Duration::ZERO).build().unwrap();
        deliver(&bridge, message("running")).await;
        deliver(&bridge, message("waiting")).await;
        attempts.reach(count).await;
        let cut_off = eventually(bridge.close(None)).await;
        assert_eq!(
            Vec::from_iter(cut_off.into_iter().map(|turn| turn.delivery_id)),
            [format!("{CONVERSATION}:running")]
        );
    }
    assert_eq!(site.novu.request_count(), 0);
    assert_eq!(site.settled(&site.started(agent).await).await, ["running", "waiting"]);
    assert_eq!(attempts.all(), [1, 2, 3, 4, 5, 1]);
    assert!(!sent_events(&site.novu).contains(&"run-error".into()));
}

async fn a_history_goes_back_past_novus_fifty(site: Site) {
    let seen = Notes::<Vec<String>>::new();
    let bridge = site.builder(agent().on_message(with!(seen => |ctx| {
        seen.add(Vec::from_iter(ctx.llm_messages().into_iter().map(|message| message.content)));
        ctx.reply("Draft").await?.edit(format!("A{}", &ctx.message().text[1..])).await?;
        Ok(())
    })));
    let (bridge, mut history, mut said) =
        (bridge.finish_before_response(true).build().unwrap(), Vec::new(), Vec::new());
    for number in 0..30 {
        let at = format!("2026-01-01T00:{number:02}:00.000Z");
        let row = |role, text: &str| changed(entry(role, text), json!({ "createdAt": at }));
        let (question, answer) = (format!("Q{number}"), format!("A{number}"));
        history.push(row("subscriber", &question));
        deliver(
            &bridge,
            changed(message(&question), json!({ "history": history[history.len().saturating_sub(50)..] })),
        )
        .await;
        history.push(row("agent", &answer));
        said.extend([question, answer]);
    }
    assert_eq!(seen.all()[29], said[..59]);
}

const EVERYTHING: &str = "
    SELECT id || coalesce(lane, '') || coalesce(memory, '') FROM novu_agents_conversations
    UNION ALL SELECT conversation_id || coalesce(signature || body, '') || coalesce(entries, '') FROM novu_agents_deliveries
    UNION ALL SELECT conversation_id || result FROM novu_agents_journal";

async fn no_key_or_inline_file_is_stored_and_forget_erases_the_rest(site: Site) {
    let started = Notes::<()>::new();
    let bridge = site.bridge(agent().on_message(with!(started => |ctx| {
        ctx.once("lookup", async || Ok("private result".to_owned())).await?;
        started.add(());
        if ctx.message().text == "private question" {
            std::future::pending::<()>().await;
        }
        Ok("private answer")
    })));
    let report =
        changed(entry("agent", "Report"), json!({ "richContent": { "files": [{ "data": "SU5MSU5F" }] } }));
    deliver(&bridge, message("first")).await;
    deliver(&bridge, changed(message("private question"), json!({ "history": Value::from_iter([report]) })))
        .await;
    started.reach(2).await;
    let stored = site.sql(EVERYTHING).await.concat();
    assert!(
        ["private question", "private answer", "private result"].iter().all(|text| stored.contains(text))
    );
    assert!(!stored.contains(KEY) && !stored.contains("SU5MSU5F"));

    bridge.forget(CONVERSATION).await.unwrap();
    assert_eq!(site.sql(EVERYTHING).await.concat(), "");
    for file in std::fs::read_dir(&site.folder).unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains("private"));
    }
}

async fn what_is_past_the_retention_is_swept(site: Site) {
    let bridge = site.bridge(echo());
    deliver(&bridge, message("old")).await;
    site.settled(&bridge).await;
    let age =
        |table| format!("UPDATE novu_agents_{table} SET updated_at = updated_at - 2 * 24 * 60 * 60 * 1000;");
    site.sql(&[age("deliveries"), age("conversations")].concat()).await;
    site.started(echo()).await;
    assert_eq!(site.sql(EVERYTHING).await.len(), 2);
    site.builder(echo()).retention(Duration::from_secs(24 * 60 * 60)).build().unwrap().start().await.unwrap();
    assert_eq!(site.sql(EVERYTHING).await.len(), 0);
}

#[tokio::test]
async fn a_lease_is_renewed_while_a_handler_blocks_its_runtime() {
    let site = Site::sqlite().await.unwrap();
    let path = site.folder.path().join("agent.db");
    let bridge = site.bridge(agent().on_message(move |ctx| {
        let store = rusqlite::Connection::open(&path).unwrap();
        let select = "SELECT ready_at FROM novu_agents_conversations";
        let expiry = || store.query_row(select, [], |row| row.get::<_, i64>(0)).unwrap();
        let first = expiry();
        let is_renewed = (0..600).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            expiry() > first
        });
        async move { Ok(format!("Renewed: {is_renewed}, attempt {}", ctx.attempt())) }
    }));
    deliver(&bridge, message("hi")).await;
    assert_eq!(site.settled(&bridge).await, ["Renewed: true, attempt 1"]);
}
