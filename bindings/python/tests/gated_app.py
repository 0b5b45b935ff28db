"""A bridge for real servers to host. Its turns wait until the test closes its standard input."""

import asyncio
import os

from fastapi import FastAPI

from novu_agents import Agent, Bridge, Client

agent = Agent("helpdesk")


def wait_at_gate():
    os.read(0, 1)


@agent.on_message
async def answer(ctx):
    # The default executor refuses work once Python has begun to exit, so this goes on using it.
    await asyncio.to_thread(wait_at_gate)
    await asyncio.to_thread(int)
    return ctx.message.text


bridge = Bridge([agent], finish_before_response="FINISH_FIRST" in os.environ)
asgi, wsgi = bridge.asgi, bridge.wsgi
fastapi = FastAPI()
fastapi.add_route("/api/novu{slash:path}", bridge.asgi)
with_lifespan = FastAPI(lifespan=bridge.lifespan)
with_lifespan.add_route("/api/novu{slash:path}", bridge.asgi)

if "SEND_AT_IMPORT" in os.environ:
    with Client().turn({"agentId": "helpdesk", "conversationId": "6710f3a2c4b5d6e7f8091a2b"}) as turn:
        turn.reply("loaded")
