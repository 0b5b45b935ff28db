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


@posix_only
def test_a_fork_that_lets_other_threads_run_does_not_deadlock(novu):
    # As a large heap does, this hook holds the fork up while the sender has the GIL.
    script = """
        import os, threading, warnings
        sent = threading.Semaphore(0)
        def let_it_send():
            while sent.acquire(blocking=False):
                pass
            assert sent.acquire(timeout=30) and sent.acquire(timeout=30)
        os.register_at_fork(before=let_it_send)

        import novu_agents as na
        warnings.filterwarnings("ignore", ".*multi-threaded")
        client = na.Client()
        client.send_reply(AGENT, HELLO)
        def send_for_ever():
            while client.send_reply(AGENT, HELLO):
                sent.release()
        threading.Thread(target=send_for_ever, daemon=True).start()
        for _ in range(10):
            if not (child := os.fork()):
                os._exit(0 if client.send_reply(AGENT, HELLO) else 1)
            assert os.waitpid(child, 0)[1] == 0
    """
    finish(start_script(novu, script))


FIRST_USES = {
    "turn": "speak()",
    "management": "list(client.agents.list())",
    "send_reply": "client.send_reply(AGENT, HELLO)",
}


@posix_only
@pytest.mark.parametrize("use", FIRST_USES)
def test_a_child_works_after_a_fork_during_another_threads_first_use(use, novu):
    script = f"""
        import os, signal, sys, threading, warnings, novu_agents as na
        warnings.filterwarnings("ignore", ".*multi-threaded")
        REFERENCE = dict(agentId=AGENT, conversationId=HELLO["conversationId"])
        client, importing, forking = na.Client(), threading.Event(), threading.Event()
        os.register_at_fork(before=forking.set)

        def speak():
            with client.turn(REFERENCE) as turn:
                turn.reply("Hello")

        def pause(event, arguments):
            if event == "exec" and "novu_agents" in arguments[0].co_filename and not importing.is_set():
                importing.set()
                forking.wait()
        sys.addaudithook(pause)
        threading.Thread(target=lambda: {FIRST_USES[use]}).start()
        importing.wait()
        if not (child := os.fork()):
            signal.alarm(20)
            {FIRST_USES[use]}
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
    """
    finish(start_script(novu, script))


@posix_only
def test_a_parents_turn_raises_in_a_child_and_goes_on_in_the_parent(novu):
    script = """
        import os, signal, warnings, novu_agents as na
        warnings.filterwarnings("ignore", ".*multi-threaded")
        try:
            with na.Client().turn(dict(agentId=AGENT, conversationId=HELLO["conversationId"])) as turn:
                turn.reply("Before")
                if child := os.fork():
                    assert os.waitpid(child, 0)[1] == 0
                    turn.reply("After")
                else:
                    signal.alarm(20)
                    for verb in (turn.reply, turn.stream, turn.trigger):
                        try:
                            verb("Child")
                        except na.TurnEndedError as error:
                            print("forked" in str(error))
        except na.TurnEndedError as error:
            print("forked" in str(error))
    """
    assert finish(start_script(novu, script)).split() == ["True"] * 4
    assert novu.texts() == ["Before", "After"]


def test_deep_values_work_on_a_thread_with_a_small_stack(novu):
    script = """
        import threading, novu_agents as na
        part, value, bad = {"type": "text", "content": "Deep"}, 1, b""
        for _ in range(60):
            part, value, bad = {"type": "section", "children": [part]}, [[value]], [[bad]]
        card = {"type": "card", "children": [part]}

        def speak():
            client = na.Client()
            print(na.validate_reply(HELLO | {"reply": {"card": card}}), len(na.validate_reply(bad)))
            client.send_reply(AGENT, HELLO | {"reply": {"card": card}})
            with client.turn(dict(agentId=AGENT, conversationId=HELLO["conversationId"])) as turn:
                # An event's envelope nests it deeper still.
                turn.reply(part["children"][0]["children"][0] | {"type": "card"})
                turn.metadata.set("deep", value[0][0][0][0])
                read.append(turn.metadata.get("deep"))

        read = []
        threading.stack_size(128 * 1024)
        thread = threading.Thread(target=speak)
        thread.start()
        thread.join()
        print(read == [value[0][0][0][0]])
    """
    assert finish(start_script(novu, script)) == "[] 1\nTrue"
    assert [received["status"] for received in novu.requests()] == [200] * 3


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
        # Python ends a daemon thread when it next wants the GIL, so this gives it time to.
        class Lingering:
            # On Windows, time.sleep fails this late.
            def __del__(self, lock=threading.Lock()):
                lock.acquire()
                lock.acquire(timeout=0.2)
        sys.modules["lingering"] = Lingering()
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
        import asyncio, atexit, sys, threading, time, novu_agents as na
        {ENDINGS[ending]}
    """
    processes = [start_script(novu, script) for _ in range(6)]
    assert [finish(process) for process in processes] == [""] * 6
    assert len(novu.texts()) >= 6
