//! An agent with no model: its handlers decide what to say.

use novu_agents::{Agent, Answer, BoxError, Context, Message, ToolCall, ToolDecision};
use serde_json::json;

use crate::shop::{self, Shop};

pub fn create(shop: Shop) -> Agent {
    Agent::new("my-agent")
        .on_message(ask_for_approval)
        .on_tool_approval(move |ctx| refund_if_approved(shop.clone(), ctx))
}

async fn ask_for_approval(ctx: Context<Message>) -> Result<Answer, BoxError> {
    let Some(order) = shop::find_order(&ctx.message().text) else {
        return Ok("Which order should I refund?".into());
    };
    let call = ToolCall::new(format!("refund-{order}"), "refund").with_input(json!({ "order": order }));
    ctx.request_tool_approval(call, None).await?;
    Ok(().into())
}

/// Runs once for each approval, however often the user clicks.
async fn refund_if_approved(shop: Shop, ctx: Context<ToolDecision>) -> Result<String, BoxError> {
    let ToolDecision { approved, tool_call, .. } = ctx.decision();
    if !approved {
        return Ok("I have not refunded it.".into());
    }
    let order = tool_call.input.as_ref().and_then(|input| input.get("order")?.as_u64());
    let order = order.ok_or("the approved call names no order")?;
    // After a crash the handler runs again, and `once` keeps it from refunding again.
    ctx.once("refund", || shop.refund(order)).await
}
