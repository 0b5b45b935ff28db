import asyncio
import contextlib
import gc
import inspect
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from novu_agents import AsyncClient, Client
from support import AGENT, HELLO, request


class LoopWithoutReaders(asyncio.SelectorEventLoop):
    """Like Windows' proactor loop."""

    def add_reader(self, *_):
        raise NotImplementedError


@pytest.fixture(params=[asyncio.new_event_loop, LoopWithoutReaders], ids=["default", "no add_reader"])
def run(request):
    def run(coroutine):
        with contextlib.closing(request.param()) as loop:
            try:
                return loop.run_until_complete(coroutine)
            finally:
                loop.run_until_complete(loop.shutdown_default_executor())

    return run


@pytest.fixture
def client(novu):
    return AsyncClient(**novu.options)


# The generated methods are in test_manage.py and test_turns.py, which call each through both clients.
@pytest.mark.parametrize("name", [name for name in vars(Client) if name[0] != "_"])
def test_each_method_is_a_coroutine_with_the_sync_signature(name):
    assert inspect.iscoroutinefunction(getattr(AsyncClient, name))
    assert inspect.signature(getattr(AsyncClient, name)) == inspect.signature(getattr(Client, name))


def test_loops_in_turn_and_at_once_each_get_their_own_results(client, novu, run):
    async def send(text):
        sent = await client.send_reply(AGENT, request(reply={"markdown": text}))
        return sent.message_id, text

    async def send_many(loop_number):
        return await asyncio.gather(*(send(f"{loop_number}.{n}") for n in range(25)))

    with ThreadPoolExecutor(4) as threads:
        results = [pair for pairs in threads.map(lambda n: run(send_many(n)), range(12)) for pair in pairs]
    assert len(results) == 300
    assert dict(results) == {
        message["id"]: message["markdown"] for message in novu.conversation()["messages"]
    }


def test_a_slow_call_holds_up_no_other(client, novu, run):
    async def scenario():
        novu.inject("stall")
        slow = asyncio.create_task(client.send_reply(AGENT, request(reply={"markdown": "Slow"})))
        await asyncio.to_thread(novu.requests, wait_for=1)
        await client.send_reply(AGENT, HELLO)
        novu.control("POST", "/faults/release")
        await slow

    run(scenario())
    assert novu.texts() == ["Hello", "Slow"]


def test_cancelling_a_hung_call_closes_its_connection(run):
    def read_to_the_end(connection):
        with connection, contextlib.suppress(ConnectionResetError):
            connection.settimeout(60)
            while connection.recv(4096):
                pass

    async def scenario(server):
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        call = asyncio.create_task(
            AsyncClient(secret_key="k", api_url=url, timeout=3600).send_reply(AGENT, HELLO)
        )
        connection, _ = await asyncio.to_thread(server.accept)
        await asyncio.to_thread(connection.recv, 1)
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call
        await asyncio.to_thread(read_to_the_end, connection)

    with socket.create_server(("127.0.0.1", 0)) as server:
        run(scenario(server))


def test_a_cancelled_call_is_not_retried(client, novu, run):
    async def scenario():
        novu.inject("rateLimit", retryAfter=1)
        call = asyncio.create_task(client.send_reply(AGENT, request(reply={"markdown": "Cancelled"})))
        await asyncio.to_thread(novu.requests, wait_for=1)
        call.cancel()
        # This one's retry is due well after the other's would have been.
        novu.inject("rateLimit", retryAfter=2)
        await client.send_reply(AGENT, HELLO)
        assert call.cancelled()

    run(scenario())
    assert novu.texts() == ["Hello"]


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs a list of descriptors")
def test_a_closed_loop_leaves_no_descriptor_or_thread(novu, run):
    client = AsyncClient(**novu.options)

    def descriptors_after(loops):
        for _ in range(loops):
            run(client.send_reply(AGENT, HELLO))
        gc.collect()
        for thread in threading.enumerate():
            if thread.name == "novu-agents":
                thread.join()
        return len(os.listdir("/dev/fd"))

    before = descriptors_after(1)
    # The client may have opened a spare connection or two, but a leak would be 100 descriptors.
    assert descriptors_after(50) < before + 10
