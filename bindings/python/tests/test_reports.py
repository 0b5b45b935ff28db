"""What a bridge tells its operator, and the client and keys that it may be given."""

import asyncio
import logging
import threading

import pytest

from deliveries import PATIENCE, event, payload, signed
from novu_agents import Agent, AsyncClient, Bridge, BridgeStats, Client, ConfigError
from support import AGENT, CONVERSATION, HELLO

IDS = (AGENT, CONVERSATION, "one")


def ids(record):
    return record.agent_id, record.conversation_id, record.delivery_id


@pytest.fixture
def agent():
    agent = Agent(AGENT)

    @agent.on_message
    def answer(ctx):
        if ctx.message.text == "fail":
            raise LookupError("no such order")
        return f"{ctx.event} {ctx.delivery_id}"

    return agent


@pytest.mark.parametrize("is_async", [False, True])
def test_a_report_is_made_before_a_host_that_may_freeze_gets_its_response(is_async, agent, novu):
    reports = []

    async def note(report):
        await asyncio.to_thread(reports.append, report)

    hook = note if is_async else reports.append
    bridge = Bridge([agent], on_turn_end=hook, finish_before_response=True, **novu.options)
    novu.inject("rateLimit", retryAfter=0)
    assert bridge.handle(event(novu, deliveryId="one")).status == 200
    (report,) = reports
    assert (ids(report), report.event, report.attempt) == (IDS, "onMessage", 1)
    assert (report.outcome, report.requests, report.error) == ("completed", 2, None)
    assert novu.texts() == ["onMessage one"]


def test_a_hook_that_fails_is_logged_and_harms_no_turn(agent, novu, caplog):
    bridge = Bridge([agent], on_turn_end=lambda report: 1 / 0, **novu.options)
    bridge.run(bridge.accept(event(novu, deliveryId="one")).delivery)
    (record,) = caplog.records
    assert "`on_turn_end` failed" in record.message
    assert (ids(record), record.exc_info[0], novu.texts()) == (IDS, ZeroDivisionError, ["onMessage one"])


def test_stats_count_the_running_and_the_waiting(novu):
    agent, started, gate = Agent(AGENT), threading.Event(), threading.Event()
    agent.on_message(lambda ctx: started.set() or str(gate.wait(PATIENCE)))
    bridge = Bridge([agent], **novu.options)
    for _ in range(3):
        bridge.handle(event(novu))
    assert started.wait(PATIENCE)
    assert bridge.stats() == BridgeStats(running=1, waiting=2, ready=True)
    gate.set()
    bridge.close()
    assert bridge.stats() == BridgeStats(running=0, waiting=0, ready=False)


def test_a_failed_turn_is_one_record_of_its_own_logger_with_its_ids_and_exception(agent, novu, caplog):
    bridge = Bridge([agent], logger=logging.getLogger("shop.bridge"), **novu.options)
    bridge.handle(event(novu, "fail", deliveryId="one"))
    bridge.close()
    (record,) = caplog.records
    assert (record.name, record.levelname, ids(record)) == ("shop.bridge", "ERROR", IDS)
    assert record.exc_info[1].args == ("no such order",)
    assert caplog.text.count("Traceback") == 1


def test_debug_explains_a_turn_only_to_the_logger_that_wants_it(agent, novu, caplog):
    loud = Client(logger=logging.getLogger("shop.loud"), **novu.options)
    bridge = Bridge([agent], client=loud)
    caplog.set_level(logging.DEBUG, "shop.loud")
    Client(**novu.options).send_reply(AGENT, HELLO)
    assert caplog.records == []

    loud.agents.get(AGENT)
    assert vars(caplog.records[-1])["http.request.method"] == "GET"
    caplog.clear()
    bridge.run(bridge.accept(event(novu, "my private words", deliveryId="one")).delivery)
    assert {record.name for record in caplog.records} == {"shop.loud"}
    (end,) = (record for record in caplog.records if hasattr(record, "outcome"))
    assert (ids(end), end.outcome, end.levelname) == (IDS, "completed", "DEBUG")
    everything = str([vars(record) for record in caplog.records])
    assert novu.key not in everything
    assert "private" not in everything


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_a_bridge_answers_with_its_clients_key_and_also_accepts_the_previous_one(kind, agent, novu):
    bridge = Bridge([agent], client=kind(**novu.options), previous_secret_keys=["the-old-key"])
    keys = ("the-old-key", novu.key, "another")
    statuses = [bridge.handle(signed(key, payload(novu, deliveryId=key[:3]))).status for key in keys]
    assert (statuses, bridge.close(), len(novu.texts())) == ([200, 200, 401], [], 2)
    assert "the-old-key" not in repr(vars(bridge))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_retries": 0}, ConfigError, "`client` or `max_retries`, not both"),
        ({"client": "key"}, TypeError, "`client` must be a `Client`"),
        ({"logger": "shop"}, TypeError, "`logger` must be a `logging.Logger`"),
        ({"on_turn_end": []}, TypeError, "`on_turn_end` must be a function"),
        ({"previous_secret_keys": "old"}, TypeError, "previous_secret_keys"),
    ],
)
def test_a_wrong_option_is_named(options, error, message, agent, client):
    with pytest.raises(error, match=message):
        Bridge([agent], **{"client": client} | options)
