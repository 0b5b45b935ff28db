"""A Pydantic AI agent with a tool and an approval.

Install `novu-agents[pydantic-ai]`, `pydantic-ai-slim[openai]` and `uvicorn`. Set NOVU_SECRET_KEY and
OPENAI_API_KEY, and run `uvicorn model_pydantic_ai:app`.
"""

import pydantic_ai

from novu_agents import Agent, Bridge
from novu_agents.pydantic_ai import runner

brain = pydantic_ai.Agent(
    "openai:gpt-6.1-sol",
    instructions="You help the customers of a shop. Be brief.",
    output_type=[str, pydantic_ai.DeferredToolRequests],
)


@brain.tool_plain
def lookup(order: int) -> str:
    """Finds where an order is."""
    return f"Order {order} has shipped."


@brain.tool_plain(requires_approval=True)
def refund(order: int) -> str:
    """Refunds an order."""
    return f"Order {order} is refunded."


helpdesk = Agent("helpdesk")
helpdesk.on_run(runner(brain))
app = Bridge([helpdesk]).asgi
