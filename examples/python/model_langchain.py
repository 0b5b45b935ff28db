"""A LangChain agent with a tool and an approval. It needs no checkpointer.

Install `novu-agents[langchain]`, `langchain-openai` and `uvicorn`. Set NOVU_SECRET_KEY and OPENAI_API_KEY,
and run `uvicorn model_langchain:app`.
"""

from langchain.agents import create_agent  # pyright: ignore[reportUnknownVariableType]
from langchain.agents.middleware import HumanInTheLoopMiddleware

from novu_agents import Agent, Bridge
from novu_agents.langchain import runner


def lookup(order: int) -> str:
    """Finds where an order is."""
    return f"Order {order} has shipped."


def refund(order: int) -> str:
    """Refunds an order."""
    return f"Order {order} is refunded."


brain = create_agent(
    "openai:gpt-6.1-sol",
    tools=[lookup, refund],
    system_prompt="You help the customers of a shop. Be brief.",
    middleware=[HumanInTheLoopMiddleware({"refund": True})],
)

helpdesk = Agent("helpdesk")
helpdesk.on_run(runner(brain))
app = Bridge([helpdesk]).asgi
