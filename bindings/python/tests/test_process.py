"""How the binding behaves inside its host: threads, signals, forks and exit."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import AGENT, HELLO, finish, start_script

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
SENDS = {
    "sync": "na.Client(timeout=3600).send_reply(AGENT, HELLO)",
    "async": "asyncio.run(na.AsyncClient(timeout=3600).send_reply(AGENT, HELLO))",
}


def test_a_first_reply_loads_neither_asyncio_nor_the_request_classes(novu):
    script = """
        import sys, novu_agents
        novu_agents.Client().send_reply(AGENT, HELLO)
        print([name for name in sys.modules if name.startswith(("asyncio", "novu_agents.generated."))])
    """
    assert finish(start_script(novu, script)) == "['novu_agents.generated.reply_results']"


def test_threads_share_a_client_and_wait_without_the_gil(client, novu):
    for _ in range(64):
        novu.inject("stall")
    with ThreadPoolExecutor(64) as threads:
        calls = [threads.submit(client.send_reply, AGENT, HELLO) for _ in range(64)]
        novu.requests(wait_for=64)
        novu.control("POST", "/faults/release")
    assert len({call.result().message_id for call in calls}) == 64


@posix_only
@pytest.mark.parametrize("send", SENDS)
@pytest.mark.parametrize("fault", [{"fault": "hang"}, {"fault": "rateLimit", "retryAfter": 100}])
def test_ctrl_c_ends_a_wait_and_leaves_the_package_working(send, fault, novu):
    novu.inject(**fault)
    script = f"""
        import asyncio, signal, novu_agents as na
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            {SENDS[send]}
        except KeyboardInterrupt:
            print("interrupted")
        {SENDS[send]}
    """
    process = start_script(novu, script)
    novu.requests(wait_for=1)
    process.send_signal(signal.SIGINT)
    assert finish(process) == "interrupted"
    assert novu.texts() == ["Hello"]


@posix_only
def test_parent_and_child_both_send_after_a_fork(novu):
    script = """
        import asyncio, os, sys, warnings, novu_agents as na
        warnings.filterwarnings("ignore", ".*multi-threaded")
        client, async_client = na.Client(), na.AsyncClient()

        def send_four():
            for each in (client, na.Client()):
                each.send_reply(AGENT, HELLO)
            for each in (async_client, na.AsyncClient()):
                asyncio.run(each.send_reply(AGENT, HELLO))

        send_four()
        child = os.fork()
        send_four()
        if child:
            status = os.waitpid(child, 0)[1]
            send_four()
            sys.exit(os.waitstatus_to_exitcode(status))
    """
    finish(start_script(novu, script))
    assert novu.texts() == ["Hello"] * 16


ENDINGS = {
    "after a call": "asyncio.run(na.AsyncClient().send_reply(AGENT, HELLO))",
    "during calls": """
        async def main():
            client = na.AsyncClient()
            calls = [asyncio.create_task(client.send_reply(AGENT, HELLO)) for _ in range(20)]
            await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        asyncio.run(main())
    """,
    "during a daemon thread's calls": """
        client, started = na.Client(), threading.Event()
        def send_for_ever():
            while client.send_reply(AGENT, HELLO):
                started.set()
        threading.Thread(target=send_for_ever, daemon=True).start()
        started.wait()
    """,
    "during a turn": """
        async def main():
            turn = na.AsyncClient().turn({"agentId": AGENT, "conversationId": HELLO["conversationId"]})
            verbs = await turn.__aenter__()
            await verbs.reply("Sent")
            verbs.reply("Under way")
        asyncio.run(main())
    """,
    "with a call at exit": "atexit.register(lambda: asyncio.run(na.AsyncClient().send_reply(AGENT, HELLO)))",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_process_exits_cleanly(ending, novu):
    script = f"""
        import asyncio, atexit, threading, novu_agents as na
        {ENDINGS[ending]}
    """
    processes = [start_script(novu, script) for _ in range(6)]
    assert [finish(process) for process in processes] == [""] * 6
    assert len(novu.texts()) >= 6
