"""An agent on the OpenAI Agents SDK."""

import os

import agents
from novu_agents import Agent
from novu_agents.openai_agents import runner

import shop
from stand_in import stand_in


def create_agent() -> Agent:
    model = os.environ.get("MODEL")
    brain = agents.Agent[None](
        "Support",
        model=model or stand_in(),
        instructions="You help the customers of a shop. Be brief.",
        tools=[agents.function_tool(shop.refund, needs_approval=True)],
    )
    # The SDK sends its traces to OpenAI, which a run with the stand-in must not do.
    run_config = agents.RunConfig(tracing_disabled=not model)
    agent = Agent("my-agent")
    agent.on_run(runner(brain, lambda ctx: {"run_config": run_config}))
    return agent
