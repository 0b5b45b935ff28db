"""A bridge for real servers to host, with the store that the environment names."""

import asyncio

from fastapi import FastAPI

from novu_agents import Agent, Bridge

agent = Agent("helpdesk")


@agent.on_message
async def answer(ctx):
    ctx.trigger("charge")
    refund = await ctx.once("refund", lambda: ctx.attempt)
    if ctx.message.text != "stuck":
        return ctx.message.text
    await ctx.reply("Charged")
    if ctx.attempt == 1:
        await asyncio.sleep(500)
    return f"Refund {refund}, attempt {ctx.attempt}"


bridge = Bridge([agent])
asgi, wsgi = bridge.asgi, bridge.wsgi
fastapi = FastAPI()
fastapi.add_route("/api/novu{slash:path}", bridge.asgi)
