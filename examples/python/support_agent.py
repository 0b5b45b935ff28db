"""A support agent. The `serve_*.py` files each put it behind a web server."""

import re
from collections.abc import AsyncIterator

from novu_agents import (
    Agent,
    AsyncActionContext,
    AsyncMessageContext,
    AsyncToolApprovalContext,
    Card,
    ToolCall,
    cards,
)

helpdesk = Agent("helpdesk")


async def explain(order: str) -> AsyncIterator[str]:
    """Stands in for a language model, to which you would give `ctx.llm_messages()`."""
    for word in re.findall(r"\S+\s*", f"Order **{order}** is two days late. Sorry about that."):
        yield word


@helpdesk.on_message
async def look_up(ctx: AsyncMessageContext) -> str | Card:
    number = re.search(r"\d+", ctx.message.text)
    if not number:
        return "Which order is it about?"
    await ctx.typing("Looking it up")
    ctx.metadata.set("order", number[0])
    await ctx.stream(explain(number[0]))
    buttons = cards.actions(cards.button("refund", "Refund it"), cards.button("wait", "I can wait"))
    return cards.card(buttons, title=f"Order {number[0]}")


@helpdesk.on_action
async def choose(ctx: AsyncActionContext) -> str | None:
    if ctx.action.action_id == "wait":
        ctx.resolve()
        return "Thank you for your patience."
    order = ctx.metadata.get("order")
    await ctx.request_tool_approval(ToolCall(f"refund-{order}", "refund", input={"order": order}))
    return None


@helpdesk.on_tool_approval
async def refund(ctx: AsyncToolApprovalContext) -> str:
    if not ctx.decision.approved:
        return "No refund, then."
    call = ctx.decision.tool_call
    order = (call.input or {})["order"]
    await ctx.tool_result(call.id, {"refunded": True}, tool_name=call.name)
    ctx.trigger("refund-issued", payload={"order": order})
    ctx.resolve(f"Refunded order {order}")
    return "Refunded."
