"""An agent on LangChain. It needs no checkpointer."""

import os

from langchain.agents.middleware import HumanInTheLoopMiddleware
from novu_agents import Agent
from novu_agents.langchain import runner

import shop
from langchain import agents
from stand_in import StandIn


def create_agent() -> Agent:
    brain = agents.create_agent(
        os.environ.get("MODEL") or StandIn(),
        system_prompt="You help the customers of a shop. Be brief.",
        tools=[shop.refund],
        middleware=[HumanInTheLoopMiddleware({"refund": True})],
    )
    agent = Agent("my-agent")
    agent.on_run(runner(brain))
    return agent
