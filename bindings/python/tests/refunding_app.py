"""A bridge over the adapter that `ADAPTER` names, which prints each refund that it makes."""

import os

import frameworks
from novu_agents import Agent, Bridge


class PrintingTools(frameworks.Tools):
    async def refund(self, order: int) -> str:
        """Refunds an order."""
        print(f"refund {order}", flush=True)
        return await super().refund(order)


agent = Agent("helpdesk")
agent.on_run(getattr(frameworks, os.environ["ADAPTER"])(PrintingTools()))
asgi = Bridge([agent]).asgi
