"""An agent on Pydantic AI."""

import os

import pydantic_ai
from novu_agents import Agent
from novu_agents.pydantic_ai import runner

import shop
from stand_in import stand_in


def create_agent() -> Agent:
    brain = pydantic_ai.Agent(
        os.environ.get("MODEL") or stand_in(),
        instructions="You help the customers of a shop. Be brief.",
        tools=[pydantic_ai.Tool(shop.refund, requires_approval=True)],
        # The second type lets a run pause for an approval.
        output_type=[str, pydantic_ai.DeferredToolRequests],
    )
    agent = Agent("my-agent")
    agent.on_run(runner(brain))
    return agent
