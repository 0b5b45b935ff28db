"""A database store and overlapping messages, through Python's own names. The core's tests have the rest."""

import asyncio
import contextvars
import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from deliveries import PATIENCE, event, post, serving
from novu_agents import Agent, Bridge, ConfigError, ConflictError
from support import AGENT, CONVERSATION, finish, start_script

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@pytest.fixture
def store(tmp_path):
    return f"sqlite:{tmp_path / 'agent.db'}"


def command(store, *arguments):
    command = [os.environ["NOVU_AGENTS_BIN"], "store", "--store", store, "--json", *arguments]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def wait_for_text(novu, text):
    while text not in novu.texts():
        count = len(novu.requests())
        assert text in novu.texts() or len(novu.requests(count + 1)) > count


@posix
def test_four_gunicorn_workers_keep_the_order_and_trigger_once(novu, store):
    texts, environment = [str(number) for number in range(40)], {"NOVU_AGENTS_STORE": store}
    server = serving(
        novu, "gunicorn", "charging_app:wsgi", "--workers=4", "--preload", environment=environment
    )
    with server as (_, port), ThreadPoolExecutor() as pool:
        for text in texts:
            assert list(pool.map(post, [port] * 2, [event(novu, text)] * 2)) == [200, 200]
        wait_for_text(novu, "39")
    assert (novu.texts(), len(novu.conversation()["triggers"])) == (texts, 40)


@posix
@pytest.mark.parametrize(
    ("server", "app"), [("gunicorn", "charging_app:wsgi"), ("uvicorn", "charging_app:asgi")]
)
def test_several_workers_with_no_store_are_warned_of_once_each(server, app, novu):
    options = {"stderr": subprocess.PIPE, "text": True}
    with serving(novu, server, app, "--workers=2", **options) as (process, port):
        assert [post(port, event(novu)) for _ in range(6)] == [200] * 6
        process.terminate()
        log = process.communicate(timeout=PATIENCE)[1]
    assert log.count("the server has 2 workers, and this bridge has no store") in (1, 2)


@posix
def test_after_kill_9_a_server_that_only_starts_runs_the_turn_again(novu, store):
    environment = {"NOVU_AGENTS_STORE": store}
    with serving(novu, "uvicorn", "charging_app:asgi", environment=environment) as (process, port):
        assert [post(port, event(novu, text)) for text in ("stuck", "next")] == [200, 200]
        wait_for_text(novu, "Charged")
        process.send_signal(signal.SIGKILL)
    assert command(store, "status")["unfinished"] == 2
    with serving(novu, "uvicorn", "charging_app:asgi", environment=environment):
        wait_for_text(novu, "next")
    assert novu.texts() == ["Charged", "Refund 1, attempt 2", "next"]
    assert len(novu.conversation()["triggers"]) == 2


def test_a_worker_runs_what_another_bridge_handed_back_without_its_context(novu, store):
    agent, tenant = Agent(AGENT), contextvars.ContextVar("tenant", default="none")
    started, gate, errors = threading.Event(), threading.Event(), []

    @agent.on_message
    def answer(ctx):
        first = ctx.once("tenant", lambda: {"name": tenant.get()})
        if ctx.attempt == 1:
            started.set()
            gate.wait(PATIENCE)
        raise LookupError(f"{first['name']} then {tenant.get()}")

    @agent.on_error
    def explain(error, ctx):
        errors.append(error)
        return str(error)

    web, worker = (Bridge([agent], store=store, shutdown_timeout=0, **novu.options) for _ in range(2))
    tenant.set("acme")
    assert web.handle(event(novu, deliveryId="one")).status == 200
    assert started.wait(PATIENCE)
    assert [turn.delivery_id for turn in web.close()] == ["one"]
    worker.start()
    wait_for_text(novu, "acme then none")
    gate.set()
    assert worker.close(PATIENCE) == []
    assert [type(error) for error in errors] == [LookupError]

    assert command(store, "status")["done"] == 1
    worker.forget(CONVERSATION)
    assert command(store, "forget", CONVERSATION) == {"erasedDeliveries": 0}


def test_an_event_loop_that_stops_hands_its_turn_back_with_no_notice(novu, store):
    agent, started = Agent(AGENT), asyncio.Event()

    @agent.on_message
    async def answer(ctx):
        if ctx.attempt == 1:
            started.set()
            await asyncio.sleep(500)
        return f"Attempt {ctx.attempt}"

    first, second = (Bridge([agent], store=store, **novu.options) for _ in range(2))

    async def serve():
        request = event(novu)
        scope = {
            "type": "http",
            "method": "POST",
            "headers": [(b"novu-signature", request.headers["Novu-Signature"].encode())],
        }
        body = asyncio.sleep(0, {"type": "http.request", "body": request.body})
        call = asyncio.create_task(first.asgi(scope, lambda: body, lambda _: asyncio.sleep(0)))
        await started.wait()
        return call

    asyncio.run(serve())
    second.start()
    wait_for_text(novu, "Attempt 2")
    assert (first.close(), second.close(), novu.texts()) == ([], [], ["Attempt 2"])


def test_once_refuses_what_it_cannot_remember_and_then_does_not_run_it_again(novu):
    agent, errors = Agent(AGENT), []

    @agent.on_message
    async def answer(ctx):
        for function in ("a result", object, list):
            try:
                await ctx.once("refund", function)
            except Exception as error:
                errors.append(error)
        return await ctx.once("lookup", lambda: asyncio.sleep(0, "Found"))

    bridge = Bridge([agent], **novu.options)
    bridge.run(bridge.accept(event(novu)).delivery)
    assert [type(error) for error in errors] == [TypeError, TypeError, ConflictError]
    assert (errors[2].outcome, novu.texts()) == ("unknown", ["Found"])


@pytest.mark.parametrize(("overlap", "texts"), [("merge", ["a", "b+c"]), ("interrupt", ["a+b+c"])])
def test_messages_that_overlap_are_joined(overlap, texts, novu):
    agent, started, gate = Agent(AGENT, overlap=overlap), threading.Semaphore(0), threading.Event()

    @agent.on_message
    def answer(ctx):
        started.release()
        gate.wait(PATIENCE)
        return "+".join(message.text for message in ctx.messages)

    bridge = Bridge([agent], **novu.options)
    for text in "abc":
        bridge.handle(event(novu, text))
        if text == "a" or overlap == "interrupt":
            assert started.acquire(timeout=PATIENCE)
    gate.set()
    bridge.close()
    assert novu.texts() == texts


def test_wrong_options_and_stores_name_their_fix(novu, tmp_path):
    for agent, options, fix in [
        (Agent(AGENT, overlap="join"), {}, "queue, merge or interrupt"),
        (Agent(AGENT, quiet=-1), {}, "zero or more"),
        (Agent(AGENT), {"store": "agent.db"}, "sqlite:agent.db"),
        (Agent(AGENT), {"max_concurrent_turns": 0}, "above zero"),
        (Agent(AGENT), {"retention": 0}, "above zero"),
    ]:
        with pytest.raises(ConfigError, match=fix):
            Bridge([agent], **options, **novu.options)
    bridge = Bridge([Agent(AGENT)], store=f"sqlite:{tmp_path}/missing/agent.db", **novu.options)
    assert bridge.handle(event(novu)).status == 503
    with pytest.raises(ConfigError, match="a folder that exists"):
        bridge.start()


@posix
def test_a_file_that_was_open_at_a_fork_is_refused_in_the_child(novu, store):
    script = f"""
        import os, warnings, novu_agents as na
        warnings.filterwarnings("ignore", ".*multi-threaded")
        bridge = na.Bridge([na.Agent(AGENT)], store={store!r})
        bridge.start()
        if child := os.fork():
            os.waitpid(child, 0)
        else:
            try:
                bridge.start()
            except na.ConfigError as error:
                print(error)
    """
    assert "Start the bridge in each worker, after the fork" in finish(start_script(novu, script))
