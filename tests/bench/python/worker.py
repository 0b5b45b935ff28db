"""The Python bridge of the soak test. It notes each message whose turn failed in the file SOAK_REPORTS."""

import asyncio
import os
import socket

import uvicorn

from novu_agents import SUPPRESS, Agent, Bridge

helpdesk = Agent("helpdesk")


@helpdesk.on_message
async def answer(ctx):
    if ctx.message.text.startswith("Slow"):
        await asyncio.sleep(500)
    ctx.trigger("charge", payload={"text": ctx.message.text})
    return f"You said: {ctx.message.text}"


@helpdesk.on_error
def report(error, ctx):
    with open(os.environ["SOAK_REPORTS"], "a") as reports:
        reports.write(f"{ctx.message.text}\n")
    return SUPPRESS


listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
bridge = Bridge([helpdesk], shutdown_timeout=2)
uvicorn.Server(uvicorn.Config(bridge.asgi, log_level="warning")).run([listener])
