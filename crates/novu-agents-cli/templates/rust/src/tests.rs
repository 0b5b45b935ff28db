//! Each test is a user's conversation with the agent. None calls Novu.

use novu_agents::testing::emulator::UserAction;
use novu_agents::testing::{TestError, TestKit};

use crate::agent;
use crate::shop::Shop;

async fn start() -> Result<(TestKit, Shop), TestError> {
    let shop = Shop::default();
    Ok((TestKit::start([agent::create(shop.clone())]).await?, shop))
}

#[tokio::test]
async fn it_asks_which_order() -> Result<(), TestError> {
    let (kit, _) = start().await?;
    assert_eq!(kit.say("Hello").await?[0].markdown.as_deref(), Some("Which order should I refund?"));
    Ok(())
}

#[tokio::test]
async fn a_refund_waits_for_approval() -> Result<(), TestError> {
    let (kit, shop) = start().await?;
    kit.say("Refund order 88").await?;
    assert!(shop.refunds.lock().await.is_empty());
    let replies = kit.approve().await?;
    assert_eq!(*shop.refunds.lock().await, [88]);
    assert_eq!(replies[0].markdown.as_deref(), Some("Order 88 is refunded."));
    Ok(())
}

#[tokio::test]
async fn a_second_click_refunds_nothing() -> Result<(), TestError> {
    let (kit, shop) = start().await?;
    kit.say("Refund order 88").await?;
    kit.approve().await?;
    kit.act(UserAction::Approve { approval_id: Some("refund-88".into()) }).await?;
    assert_eq!(*shop.refunds.lock().await, [88]);
    Ok(())
}

#[tokio::test]
async fn a_denied_refund_does_not_happen() -> Result<(), TestError> {
    let (kit, shop) = start().await?;
    kit.say("Refund order 88").await?;
    kit.deny().await?;
    assert!(shop.refunds.lock().await.is_empty());
    Ok(())
}
