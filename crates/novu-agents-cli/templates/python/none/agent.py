"""An agent with no model: its handlers decide what to say."""

from novu_agents import Agent, MessageContext, ToolApprovalContext, ToolCall

import shop


def ask_for_approval(ctx: MessageContext) -> str | None:
    order = shop.find_order(ctx.message.text)
    if order is None:
        return "Which order should I refund?"
    ctx.request_tool_approval(ToolCall(f"refund-{order}", "refund", input={"order": order}))
    return None


def refund_if_approved(ctx: ToolApprovalContext) -> str:
    """Runs once for each approval, however often the user clicks."""
    if not ctx.decision.approved:
        return "I have not refunded it."
    order = (ctx.decision.tool_call.input or {})["order"]
    # After a crash the handler runs again, and `once` keeps it from refunding again.
    return ctx.once("refund", lambda: shop.refund(order))


def create_agent() -> Agent:
    agent = Agent("my-agent")
    agent.on_message(ask_for_approval)
    agent.on_tool_approval(refund_if_approved)
    return agent
