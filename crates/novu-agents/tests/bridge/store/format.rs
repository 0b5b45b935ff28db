//! Stores outlive upgrades, so `schema-1.sql` never changes.
//!
//! Its conversation has a finished turn, a turn that was lost after a trigger, a reply and a `once`, a second
//! click on an approval that was denied, and a failed delivery. Python's `uuid` computed its ids and step names.

use novu_agents::Trigger;

use super::site::Site;
use crate::rig::{Notes, agent, with};

on_stores!(sqlite postgres: [a_store_of_schema_1_opens_and_its_turns_go_on]);

async fn a_store_of_schema_1_opens_and_its_turns_go_on(site: Site) {
    site.sql(include_str!("schema-1.sql")).await;
    let decisions = Notes::<bool>::new();
    let agent = agent()
        .on_message(|ctx| async move {
            ctx.trigger(Trigger::new("charge"))?;
            ctx.reply("Charged").await?;
            let refund: String = ctx.once("refund", async || Ok("again".into())).await?;
            let (job, earlier) = (&ctx.conversation().metadata["job"], &ctx.history()[0].content);
            Ok(format!("{} {} {refund} {job} {earlier}", ctx.message().text, ctx.attempt()))
        })
        .on_tool_approval(with!(decisions => |ctx| {
            decisions.add(ctx.decision().approved);
            Ok(())
        }));
    let bridge = site.builder(agent).retention(std::time::Duration::MAX).build().unwrap();
    bridge.start().await.unwrap();
    assert_eq!(site.settled(&bridge).await, [r#"lost 2 re_88 "started" Looking"#]);
    assert_eq!((site.conversation().triggers.len(), decisions.all()), (0, vec![]));
    let status = site.admin().status().await.unwrap();
    assert_eq!((status.done, status.failed), (3, 1));
}
