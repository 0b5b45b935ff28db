"""The Python contenders. Each imports only its own library, because start-up is measured too."""

import json
import os
import sys

library, work, count, in_flight = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
url, key = os.environ["NOVU_API_URL"], os.environ["NOVU_SECRET_KEY"]
request = json.loads(os.environ.get("NOVU_BENCH_REQUEST", "{}"))


def pause(line):
    print(line, flush=True)
    sys.stdin.readline()


def novu_py_arguments():
    body = {
        "conversation_id": request["conversationId"],
        "integration_identifier": request["integrationIdentifier"],
        "reply": request["reply"],
    }
    return {"agent_id": "helpdesk", "agent_reply_payload_dto": body}


def blocking_sender():
    if library == "novu-py":
        from novu_py import Novu

        novu, arguments = Novu(secret_key=key, server_url=url), novu_py_arguments()
        return lambda: novu.agents.send_reply(**arguments)
    from novu_agents import Client

    client = Client()
    return lambda: client.send_reply("helpdesk", request)


def async_sender():
    if library == "novu-py":
        from novu_py import Novu

        novu, arguments = Novu(secret_key=key, server_url=url), novu_py_arguments()
        return lambda: novu.agents.send_reply_async(**arguments)
    if library == "aiohttp":
        import aiohttp

        session = aiohttp.ClientSession(headers={"Authorization": f"ApiKey {key}"})

        async def post():
            async with session.post(f"{url}/v1/agents/helpdesk/reply", json=request) as response:
                return await response.json()

        return post
    from novu_agents import AsyncClient

    client = AsyncClient()
    return lambda: client.send_reply("helpdesk", request)


def blocking():
    send = blocking_sender()
    for line in ("ready", "done"):
        for _ in range(count):
            send()
        pause(line)


def replies():
    import asyncio

    async def share(send, index):
        for _ in range(index, count, in_flight):
            await send()

    async def rounds():
        send = async_sender()
        for line in ("ready", "done"):
            await asyncio.gather(*(share(send, index) for index in range(in_flight)))
            pause(line)

    asyncio.run(rounds())


def file():
    from novu_agents import OutgoingFile

    send, data = blocking_sender(), os.urandom(5 * 1024 * 1024)
    send()
    pause("ready")
    request["reply"]["files"] = [OutgoingFile.from_bytes("report.bin", data)]
    send()
    pause("done")


def bridge():
    import socket

    import uvicorn

    from novu_agents import Agent, Bridge

    echo = Agent("helpdesk")

    @echo.on_message
    async def answer(ctx):
        return f"You said: {ctx.message.text}"

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(Bridge([echo]).asgi, log_level="warning")).run([listener])


{"blocking": blocking, "start": blocking, "replies": replies, "file": file, "bridge": bridge}[work]()
