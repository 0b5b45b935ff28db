"""`on_run`, `relay` and a model's input, with no framework. The core's tests have the rest."""

import asyncio
import base64
import threading
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from ag_ui import core as ag_ui

from deliveries import PATIENCE
from novu_agents import (
    Agent,
    AsyncClient,
    ConfigError,
    ConversationRef,
    RunError,
    ValidationError,
    card_schema,
    cards,
    remote_runner,
)
from novu_agents.testing import AsyncTestKit, TestKit
from support import AGENT, CONVERSATION, answering, finish, start_script, texts

REF = ConversationRef(AGENT, CONVERSATION, platform="slack")
EVENTS = [
    "Let me look.",
    None,
    {"type": "TOOL_CALL_START", "toolCallId": "call_1", "toolCallName": "lookup"},
    ag_ui.ToolCallResultEvent(message_id="result", tool_call_id="call_1", content="shipped"),
    ag_ui.TextMessageChunkEvent(message_id="answer", delta="It has shipped."),
]
TEXT = "Let me look.\n\nIt has shipped."


def running(handler):
    agent = Agent(AGENT)
    agent.on_run(handler)
    return agent


def yields(ctx):
    yield from EVENTS


async def yields_async(ctx):
    for event in EVENTS:
        yield event


async def returns_a_list(ctx):
    return EVENTS


async def relays(ctx):
    return await ctx.relay(yields(ctx))


@pytest.mark.parametrize(
    "handler",
    [
        yields,
        yields_async,
        returns_a_list,
        relays,
        pytest.param(lambda ctx: tuple(EVENTS), id="returns a tuple"),
        pytest.param(lambda ctx: yields_async(ctx), id="returns an async generator"),
        pytest.param(lambda ctx: ctx.relay(EVENTS), id="relays and blocks"),
    ],
)
def test_every_form_of_handler_has_its_events_relayed_once(handler):
    with TestKit(running(handler)) as kit:
        assert texts(kit.say("Where is it?")) == [TEXT]
        assert [step["name"] for step in kit.conversation["plan"]["steps"]] == ["lookup"]


def test_returned_content_is_a_reply():
    answers = iter(["Hello", cards.card(title="Typed"), {"type": "card", "title": "Plain", "children": []}])
    with TestKit(running(lambda ctx: next(answers))) as kit:
        assert texts(kit.say("1")) == ["Hello"]
        assert [kit.say(text)[0].card["title"] for text in "23"] == ["Typed", "Plain"]


def test_any_handler_may_return_what_it_relayed():
    agent = Agent(AGENT)
    agent.on_message(relays)
    with TestKit(agent) as kit:
        assert texts(kit.say("Where is it?")) == [TEXT]


def test_a_plain_turn_relays_and_gets_the_text_and_the_message(client, novu):
    with client.turn(REF) as turn:
        relayed = turn.relay(EVENTS)
        assert (relayed.text, novu.texts()) == (TEXT, [TEXT])
        relayed.message.edit("Edited")
        assert turn.relay([]).message is None
    assert novu.texts() == ["Edited"]


def test_an_async_turn_relays_even_if_nobody_waits(novu):
    async def speak():
        async with AsyncClient(**novu.options).turn(REF) as turn:
            relayed = await turn.relay(yields_async(None))
            await relayed.message.edit(relayed.text.upper())
            turn.relay(["Unawaited"])

    asyncio.run(speak())
    assert novu.texts() == [TEXT.upper(), "Unawaited"]


@pytest.mark.parametrize("events", [EVENTS[2], EVENTS[3], 7])
def test_relay_refuses_what_is_not_an_iterable_of_events(events, client, novu):
    with pytest.raises(TypeError, match="`relay` takes an iterable"), client.turn(REF) as turn:
        turn.relay(events)
    assert novu.texts() == []


@pytest.mark.parametrize(
    ("event", "error", "words"),
    [
        ({"type": "RUN_ERROR", "message": "no credit"}, RunError, "no credit"),
        ({"type": "TOOL_CALL_START", "tool_call_id": "1"}, RunError, "toolCallId"),
        ({"choices": []}, RunError, "Use an adapter"),
        (object(), ValidationError, "no JSON form"),
    ],
)
def test_a_bad_event_keeps_the_text_so_far_and_reaches_on_error(event, error, words):
    agent, causes = running(lambda ctx: ["So far", event, "Never"]), []
    agent.on_error(lambda cause, ctx: causes.append(cause) or "Sorry")
    with TestKit(agent) as kit:
        with pytest.raises(error, match=words):
            kit.say("Hello")
        assert (texts(kit.messages), list(map(type, causes))) == (["Hello", "So far", "Sorry"], [error])


def test_a_blocking_handler_gets_the_conversation_in_each_format():
    seen = {}

    def look(ctx):
        seen["input"] = ctx.run_input(files="none")
        seen.update({format: ctx.model_messages(format) for format in ("ag-ui", "openai", "anthropic")})
        seen["short"] = ctx.model_messages("openai", max_bytes=1)
        return "Seen"

    with TestKit(running(look)) as kit:
        kit.say("Hello")
        kit.say("Look", files={"parcel.png": b"picture"})
    data = base64.b64encode(b"picture").decode()
    assert [message["role"] for message in seen["input"]["messages"]] == ["user", "assistant", "user"]
    assert "cannot see" in seen["input"]["messages"][2]["content"]
    assert seen["ag-ui"][2]["content"][1]["source"] == {
        "type": "data",
        "value": data,
        "mimeType": "image/png",
    }
    assert seen["openai"][2]["content"][1]["image_url"] == {"url": f"data:image/png;base64,{data}"}
    assert seen["anthropic"][2]["content"][1]["source"]["data"] == data
    assert len(seen["short"]) == 1


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda ctx: ctx.model_messages("gemini"), "ag-ui, openai or anthropic"),
        (lambda ctx: ctx.run_input(files="all"), "inline, url or none"),
        (lambda ctx: ctx.run_input(max_bytes=-1), "whole number"),
    ],
)
def test_a_wrong_option_names_the_right_ones(ask, words):
    with TestKit(running(ask)) as kit, pytest.raises(ValidationError, match=words):
        kit.say("Hello")


def test_the_kit_decides_each_call_by_its_id():
    def ask(ctx):
        if resume := ctx.run_input().get("resume"):
            yield " ".join(f"{each['interruptId']}={each['payload']['approved']}" for each in resume)
            return
        yield from (ag_ui.ToolCallStartEvent(tool_call_id=id, tool_call_name="refund") for id in "ab")
        interrupts = [ag_ui.Interrupt(id=id, reason="tool_call", tool_call_id=id) for id in "ab"]
        outcome = ag_ui.RunFinishedInterruptOutcome(interrupts=interrupts)
        yield ag_ui.RunFinishedEvent(thread_id="t", run_id="r", outcome=outcome)

    with TestKit(running(ask)) as kit:
        assert len(kit.say("Refund both")) == 2
        assert kit.approve("a") == []
        assert texts(kit.deny("b")) == ["a=True b=False"]


def test_the_kits_stop_cancels_a_generator_that_is_waiting():
    async def talk():
        waiting, cancelled = asyncio.Event(), asyncio.Event()

        async def hang(ctx):
            yield "Wait"
            try:
                waiting.set()
                await asyncio.Future()
            finally:
                cancelled.set()

        async with AsyncTestKit(running(hang), platform="web_chat") as kit:
            turn = asyncio.create_task(kit.say("Hello"))
            await waiting.wait()
            await kit.stop()
            await turn
            await asyncio.wait_for(cancelled.wait(), PATIENCE)

    asyncio.run(talk())


def test_stop_closes_a_blocking_generator_at_its_next_event():
    waiting, stopped, closed, went_on = threading.Event(), threading.Event(), threading.Event(), []

    def block(ctx):
        try:
            waiting.set()
            stopped.wait(PATIENCE)
            yield "Too late"
            went_on.append(True)
        finally:
            closed.set()

    with TestKit(running(block), platform="web_chat") as kit, ThreadPoolExecutor() as threads:
        turn = threads.submit(kit.say, "Hello")
        assert waiting.wait(PATIENCE)
        kit.stop()
        stopped.set()
        assert closed.wait(PATIENCE)
        assert (turn.result(), went_on) == ([], [])


def test_an_endpoints_refusal_is_a_run_error_without_the_secret():
    with answering(401, {"message": "Bearer s3cret-t0ken is wrong"}) as url:
        handler = remote_runner(url, {"Authorization": "Bearer s3cret-t0ken"})
        with TestKit(running(handler)) as kit, pytest.raises(RunError, match="is wrong") as caught:
            kit.say("Hello")
    assert caught.value.status == 401
    assert "s3cret" not in f"{caught.value!r} {handler!r}"


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (["127.0.0.1:1"], ConfigError, "must start with http"),
        (["http://127.0.0.1:1", {"Key": "s3cret\nvalue"}], ConfigError, "line break"),
        (["http://127.0.0.1:1", "Key: s3cret"], TypeError, "must be a dict"),
        (["http://127.0.0.1:1", None, -1], ConfigError, "timeout"),
    ],
)
def test_a_remote_runner_checks_its_arguments_at_once(arguments, error, words):
    with pytest.raises(error, match=words) as caught:
        remote_runner(*arguments)
    assert "s3cret" not in repr(caught.value)


def test_the_card_schema_judges_cards():
    validator = jsonschema.Draft202012Validator(card_schema())
    assert validator.is_valid({"type": "card", "children": [{"type": "text", "content": "Hi"}]})
    assert not validator.is_valid({"type": "card", "children": [{"type": "text"}]})


def test_the_package_loads_no_framework_and_an_adapter_names_its_extra(novu):
    script = """
        import importlib, sys, novu_agents, novu_agents.testing
        [getattr(novu_agents, name) for name in novu_agents.__all__]
        frameworks = "ag_ui agents anthropic langchain_core langgraph openai pydantic pydantic_ai".split()
        print([name for name in frameworks if name in sys.modules])
        sys.modules |= dict.fromkeys(frameworks)
        for adapter in ("pydantic_ai", "langchain", "openai_agents"):
            try:
                importlib.import_module(f"novu_agents.{adapter}")
            except ImportError as error:
                print(str(error).split("'")[-2])
    """
    extras = [f"novu-agents[{extra}]" for extra in ("pydantic-ai", "langchain", "openai-agents")]
    assert finish(start_script(novu, script)).splitlines() == ["[]", *extras]
