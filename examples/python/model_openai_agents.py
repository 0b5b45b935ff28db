"""An agent of the OpenAI Agents SDK with a tool and an approval.

Install `novu-agents[openai-agents]` and `uvicorn`. Set NOVU_SECRET_KEY and OPENAI_API_KEY, and run
`uvicorn model_openai_agents:app`.
"""

import agents

from novu_agents import Agent, Bridge
from novu_agents.openai_agents import runner


@agents.function_tool
def lookup(order: int) -> str:
    """Finds where an order is."""
    return f"Order {order} has shipped."


@agents.function_tool(needs_approval=True)
def refund(order: int) -> str:
    """Refunds an order."""
    return f"Order {order} is refunded."


brain = agents.Agent[None](
    "Support",
    instructions="You help the customers of a shop. Be brief.",
    model="gpt-6.1-sol",
    tools=[lookup, refund],
)

helpdesk = Agent("helpdesk")
helpdesk.on_run(runner(brain))
app = Bridge([helpdesk]).asgi
