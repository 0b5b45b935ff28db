//! The test kit itself.

use http::Extensions;
use novu_agents::testing::emulator::Status;
use novu_agents::testing::{TestError, TestKit, TestKitBuilder, json};
use novu_agents::{Agent, BoxError, Trigger};
use serde_json::{Value, json};

use crate::rig::{agent, echo, texts};
use crate::support::assert_mentions;

#[tokio::test]
async fn an_action_returns_the_new_replies_and_a_returned_answer_costs_one_request() {
    let kit = TestKit::start([echo()]).await.unwrap();
    assert_eq!(texts(&kit.say("one").await.unwrap()), ["You said one"]);
    assert_eq!(kit.emulator().request_count(), 1);
    assert_eq!(texts(&kit.say("two").await.unwrap()), ["You said two"]);
    assert_eq!(texts(&kit.messages()), ["one", "You said one", "two", "You said two"]);
}

#[tokio::test]
async fn each_kit_has_its_own_conversation_unless_one_is_chosen() {
    let id_of =
        async |kit: TestKitBuilder| kit.start().await.map(|kit| kit.conversation_ref().conversation_id);
    let kit = || TestKit::builder([echo()]);
    assert_ne!(id_of(kit()).await.unwrap(), id_of(kit()).await.unwrap());
    let chosen = "0123456789abcdef01234567";
    assert_eq!(id_of(kit().conversation_id(chosen)).await.unwrap(), chosen);
    assert_mentions(id_of(kit().conversation_id("conv_1")).await.unwrap_err(), "24 hexadecimal digits");
}

#[tokio::test]
async fn a_users_file_has_the_type_of_its_name() {
    let agent = agent().on_message(|ctx| async move { Ok(ctx.message().attachments[0].mime_type.clone()) });
    let kit = TestKit::start([agent]).await.unwrap();
    let action =
        json!({ "type": "say", "text": "See", "attachments": [{ "name": "a.png", "data": "AA==" }] });
    assert_eq!(json::act(&kit, action).await.unwrap()[0]["markdown"], "image/png");
}

#[tokio::test]
async fn a_kit_runs_its_bridges_middleware() {
    let kit = TestKit::builder([echo()]).bridge(|bridge| bridge.middleware(|_, _| async { Ok("Closed") }));
    assert_eq!(texts(&kit.start().await.unwrap().say("hi").await.unwrap()), ["Closed"]);
}

#[tokio::test]
async fn an_action_waits_for_the_resolve_that_it_caused_on_either_route() {
    let closer = Agent::new("closer").on_resolve(|_| async { Ok("Goodbye") }).on_message(|ctx| async move {
        ctx.metadata().set("seen", true)?;
        ctx.trigger(Trigger::new("survey"))?;
        ctx.resolve(None)?;
        Ok("Done")
    });
    for ingest in [true, false] {
        let kit = TestKit::builder([closer.clone(), echo()]).ingest(ingest).start().await.unwrap();
        assert_eq!(texts(&kit.say("hi").await.unwrap()), ["Done", "Goodbye"]);
        assert_eq!((kit.status(), Value::from(kit.metadata())), (Status::Resolved, json!({ "seen": true })));
        let [trigger] = &kit.triggers()[..] else { panic!("{:?}", kit.triggers()) };
        assert_eq!(trigger.to, kit.conversation().subscriber_id);
    }
}

#[tokio::test]
async fn a_failure_of_on_resolve_fails_the_action_that_caused_it() {
    let agent = agent().on_message(|ctx| async move { Ok(ctx.resolve(None)?) });
    let agent = agent.on_resolve(|_| async { Err::<(), BoxError>("no survey".into()) });
    let error = TestKit::start([agent]).await.unwrap().say("hi").await.unwrap_err();
    assert!(matches!(&error, TestError::Handler(cause) if cause.to_string() == "no survey"), "{error:?}");
}

#[tokio::test]
async fn a_mistake_in_the_test_is_told_apart_from_a_failure_of_the_agent() {
    assert!(matches!(TestKit::start([]).await, Err(TestError::Kit(_))));
    assert_mentions(TestKit::start([echo(), echo()]).await.unwrap_err(), "Two agents");
    let kit = TestKit::start([echo()]).await.unwrap();
    assert!(matches!(kit.click("nothing").await, Err(TestError::Kit(_))));
}

#[tokio::test]
async fn its_client_speaks_in_its_conversation() {
    let kit = TestKit::builder([echo()]).platform("telegram").start().await.unwrap();
    let speak = |turn: novu_agents::Turn| async move { turn.reply("Later").await };
    kit.client().turn(kit.conversation_ref(), speak).await.unwrap();
    assert_eq!(texts(&kit.messages()), ["Later"]);
}

#[tokio::test]
async fn the_json_entry_point_passes_on_its_options_and_extensions() {
    let agent = agent().on_message(|ctx| async move {
        let name = ctx.subscriber().and_then(|subscriber| subscriber.first_name.clone());
        let seen = json!([
            ctx.platform(),
            name,
            ctx.context(),
            ctx.metadata().get("plan"),
            ctx.extensions().get::<u8>()
        ]);
        Ok(seen.to_string())
    });
    let mut extensions = Extensions::new();
    extensions.insert(7u8);
    let options = json!({
        "platform": "teams",
        "subscriber": { "subscriberId": "mira", "firstName": "Mira" },
        "context": { "tenant": "acme" },
        "metadata": { "plan": "gold" },
        "humanInteractions": null,
    });
    let kit = json::start(vec![agent.clone()], options, extensions).await.unwrap();
    let replies = json::act(&kit, json!({ "type": "say", "text": "hi", "attachments": null })).await.unwrap();
    assert_eq!(replies[0]["markdown"], r#"["teams","Mira",{"tenant":"acme"},"gold",7]"#);
    assert_eq!(json::conversation(&kit)["messages"][1], replies[0]);
    assert_eq!(json::connection(&kit)["conversationRef"]["agentId"], "helpdesk");
    assert_mentions(json::act(&kit, json!({ "type": "shout" })).await.unwrap_err(), "`say`");
    kit.close().await;
    assert_mentions(kit.say("again").await.unwrap_err(), "closed");

    let misspelt = json::start(vec![agent], json!({ "platfrom": "teams" }), Extensions::new()).await;
    assert_mentions(misspelt.unwrap_err(), "`platfrom`");
}
