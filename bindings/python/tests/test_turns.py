"""`client.turn`, blocking and awaited."""

import asyncio
import contextlib
import inspect
import json
import logging
import pickle
import threading

import pytest

from novu_agents import (
    AsyncClient,
    Client,
    ConversationRef,
    NovuError,
    OutgoingFile,
    ToolCall,
    TurnEndedError,
    ValidationError,
    cards,
)
from support import AGENT, CONVERSATION, ROOT, as_text, numbered

SLACK = ConversationRef(AGENT, CONVERSATION, platform="slack")
SCENARIO = json.loads((ROOT / "tests/scenarios/turn.json").read_bytes())


async def done(result):
    return await result if inspect.isawaitable(result) else result


@pytest.fixture(params=["sync", "async"])
def speak(request, novu):
    """Runs `body(turn)` in a turn of each kind. The body passes each verb's result through `done`."""

    async def awaited(body, conversation, options):
        async with AsyncClient(**novu.options).turn(conversation, **options) as turn:
            await body(turn)

    def speak(body, conversation=SLACK, **options):
        if request.param == "async":
            return asyncio.run(awaited(body, conversation, options))
        with Client(**novu.options).turn(conversation, **options) as turn:
            asyncio.run(body(turn))

    return speak


def perform(turn, step, messages):
    def content():
        if "markdown" in step:
            return step["markdown"]
        button = cards.button(step["buttonId"], step["buttonLabel"])
        return cards.card(cards.text(step["cardText"]), cards.actions(button), title=step["cardTitle"])

    def call():
        return ToolCall(step["id"], step["name"], input=step["input"])

    files = [
        OutgoingFile.from_bytes(file["filename"], file["text"].encode()) for file in step.get("files", ())
    ]
    return {
        "typing": lambda: turn.typing(step["status"]),
        "stopTyping": turn.stop_typing,
        "setMetadata": lambda: turn.metadata.set(step["key"], step["value"]),
        "deleteMetadata": lambda: turn.metadata.delete(step["key"]),
        "addReaction": lambda: turn.add_reaction(step["messageId"], step["emoji"]),
        "removeReaction": lambda: turn.remove_reaction(step["messageId"], step["emoji"]),
        "resolve": lambda: turn.resolve(step["summary"]),
        "reply": lambda: turn.reply(content(), files=files, quote=step.get("quote")),
        "edit": lambda: messages[step["message"]].edit(content()),
        "delete": lambda: messages[step["message"]].delete(),
        "toolStarted": lambda: turn.tool_started(call()),
        "toolResult": lambda: turn.tool_result(step["toolCallId"], step["output"], preview=step["preview"]),
        "requestToolApproval": lambda: turn.request_tool_approval(call()),
        "trigger": lambda: turn.trigger(step["workflowId"], to=step["to"], payload=step["payload"]),
        "emit": lambda: turn.emit(step["name"], step["data"]),
        "stream": lambda: turn.stream(step["chunks"]),
        "askChoice": lambda: turn.ask_choice(
            step["prompt"],
            step["options"],
            sender=step["sender"],
            ttl_seconds=step["ttlSeconds"],
            request_id=step["requestId"],
        ),
    }[step["verb"]]()


def test_the_shared_scenario_gives_its_events(speak, novu):
    async def body(turn):
        messages = {}
        for step in SCENARIO["steps"]:
            messages[step.get("as")] = await done(perform(turn, step, messages))

    speak(body, key=SCENARIO["key"])
    assert as_text(numbered(novu.events())) == as_text(SCENARIO["events"])


def test_a_keyed_turn_posts_once_and_a_later_turn_can_edit_it(speak, novu):
    ids = []

    async def post(turn):
        ids.append((await done(turn.reply("Once"))).id)

    speak(post, key="job")
    speak(post, key="job")
    speak(lambda turn: done(turn.message_handle(ids[0]).edit("Edited")))
    assert novu.texts() == ["Edited"]


def test_a_reference_survives_json(speak, novu):
    stored = json.loads(json.dumps(SLACK.to_json()))
    assert stored == {"agentId": AGENT, "conversationId": CONVERSATION, "platform": "slack"}
    assert ConversationRef.from_json(stored) == SLACK

    async def body(turn):
        assert turn.conversation_ref == SLACK

    speak(body, stored)


def test_metadata_reads_see_the_turns_writes(speak, novu):
    async def body(turn):
        turn.metadata.set("gone", 1)
        turn.metadata.clear()
        turn.metadata.set("count", 0)
        assert (turn.metadata.get("count", 5), turn.metadata.get("gone", 5)) == (0, 5)
        assert turn.metadata.current == {"count": 0}
        await done(turn.flush())
        assert novu.conversation()["metadata"] == {"count": 0}

    speak(body)


def test_a_verb_is_checked_when_it_is_called(speak, novu):
    async def body(turn):
        for content in ("", {"type": "card", "titel": "x"}, float("nan")):
            with pytest.raises(ValidationError):
                turn.reply(content)
        with pytest.raises(TypeError, match="iterable"):
            turn.stream(7)

    speak(body)
    assert novu.requests() == []


def test_an_exception_drops_what_is_queued_and_ends_the_turn(speak, novu):
    turns = []

    async def body(turn):
        turns.append(turn)
        await done(turn.reply("Sent"))
        turn.trigger("never")
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        speak(body)
    assert [event["type"] for event in novu.events()] == ["message"]
    with pytest.raises(TurnEndedError):
        turns[0].reply("Late")


def test_a_value_with_no_json_form_after_a_trigger_does_not_say_that_nothing_was_applied(speak):
    async def body(turn):
        turn.trigger("charge")
        await done(turn.flush())
        turn.metadata.set("total", float("nan"))

    with pytest.raises(ValidationError) as raised:
        speak(body)
    assert raised.value.outcome == "partial"


def test_a_failed_effect_is_reported_at_the_end(speak, novu):
    async def body(turn):
        novu.inject("dropResponse")
        turn.trigger("lost")
        await done(turn.reply("Still sent"))

    with pytest.raises(NovuError) as raised:
        speak(body)
    (failed,) = pickle.loads(pickle.dumps(raised.value)).failed_effects
    assert (failed.verb, failed.subject, failed.outcome) == ("trigger", "lost", "unknown")
    assert novu.texts() == ["Still sent"]


def words(*chunks):
    for chunk in chunks:
        if isinstance(chunk, Exception):
            raise chunk
        yield chunk


async def async_words(*chunks):
    for chunk in words(*chunks):
        yield chunk


@pytest.mark.parametrize("produce", [words, async_words])
def test_a_stream_takes_either_kind_of_iterable(produce, speak, novu):
    async def body(turn):
        assert await done(turn.stream(produce(" "))) is None
        message = await done(turn.stream(produce("**Two", " words**")))
        turn.add_reaction(message.id, "eyes")
        with pytest.raises(TimeoutError, match="the model"):
            await done(turn.stream(produce("So far", TimeoutError("the model"))))
        with pytest.raises(TypeError, match="not bytes"):
            await done(turn.stream(produce(b"raw")))

    speak(body)
    assert novu.texts() == ["**Two words**", "So far"]
    assert novu.conversation()["messages"][0]["reactions"] == ["eyes"]


def test_the_cores_warnings_reach_logging(speak, caplog):
    file = OutgoingFile.from_bytes("a.txt", b"a")
    speak(lambda turn: done(turn.reply("See", files=[file])), SLACK.to_json() | {"platform": "email"})
    ((name, level, line),) = caplog.record_tuples
    assert (name, level) == ("novu_agents", logging.WARNING)
    assert "without its files" in line


def in_async_turn(novu, body):
    async def main():
        async with AsyncClient(**novu.options).turn(SLACK) as turn:
            await body(turn)

    asyncio.run(main())


def test_verbs_go_out_in_call_order_whether_or_not_they_are_awaited(novu):
    async def body(turn):
        first, second = turn.reply("1"), turn.reply("2")
        await asyncio.create_task(second)
        await asyncio.gather(first, turn.reply("3"))
        turn.reply("4")
        turn.stream(async_words("5", "5"))

    in_async_turn(novu, body)
    assert novu.texts() == ["1", "2", "3", "4", "55"]


def test_the_failure_of_a_verb_that_nobody_awaits_comes_at_the_end(novu):
    async def body(turn):
        turn.reply("Refused")

    novu.inject("planLimit")
    with pytest.raises(NovuError) as raised:
        in_async_turn(novu, body)
    assert [failed.kind for failed in raised.value.failed_effects] == ["plan_limit"]


def test_a_failure_that_comes_as_its_wait_is_cancelled_fails_the_turn(novu):
    async def body(turn):
        waiting = asyncio.create_task(turn.reply("Refused"))
        await asyncio.sleep(0)
        # The loop is held up until the failure is there for the taking.
        flushed = threading.Thread(target=asyncio.run, args=[done(turn.flush())])
        flushed.start()
        flushed.join()
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting

    novu.inject("planLimit")
    with pytest.raises(NovuError) as raised:
        in_async_turn(novu, body)
    assert raised.value.kind == "plan_limit"


def test_a_turn_that_fails_stops_its_producers(novu):
    async def main():
        started, stopped = asyncio.Event(), asyncio.Event()

        async def endless():
            try:
                yield "So far"
                started.set()
                await asyncio.Event().wait()
            finally:
                stopped.set()

        with contextlib.suppress(KeyError):
            async with AsyncClient(**novu.options).turn(SLACK) as turn:
                turn.stream(endless())
                await started.wait()
                raise KeyError
        await asyncio.wait_for(stopped.wait(), 60)

    asyncio.run(main())
    assert novu.texts() == ["So far"]


def test_a_blocking_iterable_does_not_block_the_loop(novu):
    gate = threading.Event()

    def slow():
        yield "Waited" if gate.wait(60) else "Blocked"

    async def body(turn):
        streaming = turn.stream(slow())
        asyncio.get_running_loop().call_soon(gate.set)
        await streaming

    in_async_turn(novu, body)
    assert novu.texts() == ["Waited"]


def test_cancelling_the_task_cancels_the_turn(novu):
    async def speak():
        async with AsyncClient(**novu.options).turn(SLACK) as turn:
            hung = turn.reply("Hung")
            turn.trigger("never")
            await hung

    async def main():
        task = asyncio.create_task(speak())
        await asyncio.to_thread(novu.requests, wait_for=1)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    novu.inject("hang")
    asyncio.run(main())
    assert (novu.texts(), novu.conversation()["triggers"]) == ([], [])


def test_without_ingest_a_turn_with_a_key_needs_the_option(novu):
    novu.control("PATCH", "/switches", {"ingest": False})
    linked = ConversationRef(AGENT, CONVERSATION, integration_identifier="slack-helpdesk")
    with pytest.raises(NovuError) as caught, Client(**novu.options).turn(linked, key="job") as turn:
        turn.reply("Refused")
    assert caught.value.kind == "not_found"
    with Client(**novu.options).turn(linked, key="job", allow_reply_route=True) as turn:
        turn.reply("Blocking")

    async def main():
        async with AsyncClient(**novu.options).turn(linked, key="job", allow_reply_route=True) as turn:
            await turn.reply("Awaited")

    asyncio.run(main())
    assert novu.texts() == ["Blocking", "Awaited"]
