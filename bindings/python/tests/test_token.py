"""The dashboard token: its environment, and its function."""

import asyncio
import threading
import traceback

import pytest

import novu_agents as na
from support import AGENT, CONVERSATION, finish, start_script

FIRST, SECOND = "6710f3a00000000000000001", "6710f3a00000000000000004"


@pytest.fixture
def token(novu):
    return novu.control("GET", "/dashboard-token")["token"]


def paths(novu):
    return [request["path"] for request in novu.requests()]


def test_the_environment_is_the_keys_or_the_one_given(novu, token, monkeypatch):
    novu.control("PATCH", "/switches", {"secondEnvironment": True})
    assert na.Client(**novu.options, bearer_token=token).agents.workflows(AGENT) == []
    assert paths(novu) == ["/v1/environments/me", f"/v1/agents/{AGENT}/usage"]
    with pytest.raises(na.ConfigError, match=rf"{FIRST} \(Development\), {SECOND} \(Production\)"):
        na.Client(bearer_token=token).agents.get(AGENT)

    monkeypatch.setenv("NOVU_ENVIRONMENT_ID", SECOND)
    assert na.Client(bearer_token=token).agents.connector("novu-anthropic").identifier.startswith("second")
    first = na.AsyncClient(bearer_token=token, environment_id=FIRST)
    assert asyncio.run(first.agents.connector("novu-anthropic")).identifier == "novu-anthropic"


def test_the_function_runs_on_the_callers_thread_for_each_page_and_resend(novu, token):
    novu.control("POST", "/conversations", {"platform": "email"})
    novu.inject("rateLimit", retryAfter=0)
    threads = []
    client = na.Client(bearer_token=lambda: threads.append(threading.current_thread()) or token)
    assert len(list(client.conversations.list(page_size=1))) == 2
    assert client.raw_request("GET", f"/v1/agents/{AGENT}")["data"]["identifier"] == AGENT
    assert [request["status"] for request in novu.requests()] == [429, 200, 200, 200, 200]
    assert threads == [threading.current_thread()] * 5


@pytest.mark.parametrize("is_async", [True, False])
def test_an_async_client_runs_either_kind_of_function_on_its_loop(novu, token, is_async):
    loops = []

    def plain():
        loops.append(asyncio.get_running_loop())
        return token

    async def awaited():
        await asyncio.sleep(0)
        return plain()

    async def main():
        client = na.AsyncClient(bearer_token=awaited if is_async else plain)
        await asyncio.gather(*(client.agents.workflows(AGENT) for _ in range(3)))
        assert [agent.identifier async for agent in client.agents.list()] == [AGENT]
        assert loops == [asyncio.get_running_loop()] * 5

    asyncio.run(main())
    assert paths(novu).count("/v1/environments") == 1


def signed_out():
    raise KeyError("ey" + "J4711.e30.c2ln")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (signed_out, r"failed: KeyError: '\[secret\]'"),
        (lambda: None, "it returned NoneType, and not str"),
        (lambda: str(4711) + "\ud800", "is no token"),
    ],
)
def test_a_function_that_fails_is_named_and_nothing_is_sent(connect, novu, function, message):
    with pytest.raises(na.AuthenticationError, match=message) as caught:
        connect(secret_key="", bearer_token=function).raw_request("DELETE", f"/v1/agents/{AGENT}")
    assert (caught.value.outcome, novu.requests()) == ("not_applied", [])
    assert "4711" not in "".join(traceback.format_exception(caught.value))


def test_what_cannot_run_the_function_says_so(novu, token):
    async def fresh():
        return token

    with pytest.raises(na.AuthenticationError, match="only `AsyncClient` can await"):
        na.Client(bearer_token=fresh).agents.get(AGENT)
    conversation = na.ConversationRef(AGENT, CONVERSATION)
    with (
        pytest.raises(na.AuthenticationError, match="give the client a secret key"),
        na.Client(bearer_token=lambda: token).turn(conversation) as turn,
    ):
        turn.reply("Hello")


def test_cancelling_a_call_cancels_its_function(novu):
    async def main():
        started = asyncio.Future()

        async def never():
            waiting = asyncio.Future()
            started.set_result(waiting)
            await waiting

        call = asyncio.create_task(na.AsyncClient(bearer_token=never).agents.delete(AGENT))
        waiting = await started
        call.cancel()
        await asyncio.wait([call])
        assert (call.cancelled(), waiting.cancelled()) == (True, True)

    asyncio.run(main())
    assert novu.requests() == []


def test_a_blocking_function_loads_no_asyncio(novu, token):
    script = f"""
        import sys, novu_agents
        client = novu_agents.Client(bearer_token=lambda: {token!r})
        print(client.agents.workflows(AGENT), "asyncio" in sys.modules)
    """
    assert finish(start_script(novu, script)) == "[] False"
