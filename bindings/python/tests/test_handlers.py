"""What a handler is given, where it runs, and what becomes of its result."""

import asyncio
import contextlib
import contextvars
import copy
import functools
import subprocess
import sys
import threading

import pytest

from novu_agents import SUPPRESS, Agent, Client, NovuError, TurnEndedError, ValidationError
from novu_agents.testing import AsyncTestKit, TestKit
from support import ROOT, texts

tenant = contextvars.ContextVar("tenant")


@pytest.fixture
def agent():
    return Agent("helpdesk")


def test_a_context_has_the_events_data(agent):
    seen = []
    agent.on_message(lambda ctx: seen.append(ctx) or "Hi")
    subscriber = {"subscriberId": "sub-ada", "firstName": "Ada"}
    with TestKit(
        agent, platform="telegram", subscriber=subscriber, context={"a": 1}, metadata={"b": 2}
    ) as kit:
        kit.say("One")
        kit.say("Two")
        ctx = seen[1]
        assert ctx.conversation_ref.conversation_id == kit.conversation_ref.conversation_id
    assert (ctx.message.text, ctx.subscriber.first_name, ctx.platform) == ("Two", "Ada", "telegram")
    assert (ctx.context, ctx.conversation.metadata, ctx.metadata.get("b")) == ({"a": 1}, {"b": 2}, 2)
    assert (ctx.notification, ctx.human_response, ctx.cancelled) == (None, None, False)
    assert ctx.platform_context.thread_id == kit.conversation["platformThreadId"]
    assert [entry.content for entry in ctx.history] == ["One", "Hi", "Two"]
    assert ctx.llm_messages() == [
        {"role": "user", "content": "One"},
        {"role": "assistant", "content": "Hi"},
        {"role": "user", "content": "Two"},
    ]


def test_a_model_is_told_of_a_file_with_no_caption(agent):
    agent.on_message(lambda ctx: ctx.llm_messages()[-1]["content"])
    with TestKit(agent) as kit:
        sent = {"type": "say", "attachments": [{"name": "a.pdf", "data": "AA=="}]}
        assert texts(kit.act(sent)) == ['[Sent a file: "a.pdf"]']


def test_each_event_reaches_its_handler(agent):
    agent.on_message(lambda ctx: ctx.reply("A handle posts nothing more"))
    agent.on_reaction(lambda ctx: f"{ctx.reaction.emoji.name} {ctx.reaction.added}")
    agent.on_message_updated(lambda ctx: f"{ctx.previous_message.text} to {ctx.message.text}")
    agent.on_message_deleted(lambda ctx: ctx.resolve())
    agent.on_resolve(lambda ctx: ctx.resolve() or "Goodbye")
    with TestKit(agent) as kit:
        assert texts(kit.say("Old")) == ["A handle posts nothing more"]
        assert texts(kit.react("thumbs_up")) == ["thumbs_up True"]
        assert texts(kit.act({"type": "edit", "text": "New"})) == ["Old to New"]
        assert texts(kit.act({"type": "delete"})) == ["Goodbye"]


def test_attachments_download_in_both_kinds_of_handler(agent):
    def blocking(ctx):
        (file,) = ctx.message.attachments
        with pytest.raises(TypeError, match=r"ctx\.download"):
            copy.copy(file).download()
        return (file.download() + ctx.download(copy.copy(file))).decode()

    async def awaiting(ctx):
        (file,) = ctx.message.attachments
        return (await file.download() + await ctx.download(file)).decode()

    for handler in (blocking, awaiting):
        agent.on_message(handler)
        with TestKit(agent) as kit:
            assert texts(kit.say("See", files={"a.txt": b"ab"})) == ["abab"]
            expired = {"name": "a.txt", "data": "YWI=", "linkSeconds": 0}
            with pytest.raises(NovuError, match="expired"):
                kit.act({"type": "say", "text": "Late", "attachments": [expired]})


def test_an_async_handler_runs_on_the_callers_loop_and_a_plain_one_on_a_thread(agent):
    async def main():
        loop, thread = asyncio.get_running_loop(), threading.current_thread()

        @agent.on_message
        async def awaiting(ctx):
            return f"{asyncio.get_running_loop() is loop} {tenant.get()}"

        agent.on_reaction(lambda ctx: f"{threading.current_thread() is thread} {tenant.get()}")
        tenant.set("acme")
        async with AsyncTestKit(agent) as kit:
            assert texts(await kit.say("Hi") + await kit.react("eyes")) == ["True acme", "False acme"]

    asyncio.run(main())


def test_wrapped_and_callable_handlers_get_the_right_verbs(agent):
    async def answer(ctx):
        await ctx.reply("Awaited")

    class Answerer:
        async def __call__(self, ctx):
            return ctx.reply("Awaited")

    with TestKit(agent.on_message(answer) and agent) as kit:
        for handler in (
            functools.wraps(answer)(lambda ctx: answer(ctx)),
            functools.partial(answer),
            Answerer(),
        ):
            agent.on_message(handler)
            assert texts(kit.say("Hi")) == ["Awaited"]
        agent.on_message(lambda ctx: answer(ctx))
        with pytest.raises(TypeError, match="async def"):
            kit.say("Hi")


@pytest.mark.parametrize("error", [KeyError("private"), TimeoutError("private"), SystemExit("private")])
def test_an_exception_reaches_on_error_and_the_log_and_not_the_user(error, agent, caplog):
    given = []

    @agent.on_message
    def broken(ctx):
        raise error

    @agent.on_error
    async def recover(error, ctx):
        given.append(error)
        return {"reply": "Sorry", "suppress": SUPPRESS, "notice": None}[ctx.message.text]

    with TestKit(agent) as kit:
        for text in ("reply", "suppress", "notice"):
            with pytest.raises(type(error)) as raised:
                kit.say(text)
            assert raised.value is error
        assert "private" not in str(kit.control("GET", "/requests"))
    assert [each is error for each in given] == [True] * 3
    assert texts(kit.messages)[:4] == ["reply", "Sorry", "suppress", "notice"]
    assert [message.sender for message in kit.messages[4:]] == ["agent"]
    assert "in broken\n    raise error" in caplog.text


def test_an_answer_that_is_not_content_fails_the_turn_and_names_the_fix(agent):
    agent.on_message(lambda ctx: object())
    with TestKit(agent) as kit, pytest.raises(ValidationError, match="return its text"):
        kit.say("Hi")


def test_a_handler_that_yields_is_streamed(agent):
    def blocking(ctx):
        yield from ("One ", None, "two")

    async def awaiting(ctx):
        await ctx.typing()
        for chunk in blocking(ctx):
            yield chunk

    for handler in (blocking, awaiting):
        agent.on_message(handler)
        with TestKit(agent) as kit:
            assert texts(kit.say("Hi")) == ["One two"]


def test_a_second_handler_for_an_event_is_warned_of(agent, caplog):
    agent.on_message(lambda ctx: "First")
    agent.on_error(lambda error, ctx: "Sorry")
    assert caplog.messages == []
    agent.on_message(lambda ctx: "Second")
    (warning,) = caplog.messages
    assert "`on_message` of the agent `helpdesk` is set twice" in warning


def test_a_handler_with_the_wrong_arguments_is_told_the_right_ones(agent, caplog):
    agent.on_message(lambda message, ctx: f"You said {message.text}")
    agent.on_error(lambda error: "Sorry")
    first, second = caplog.messages
    assert "`(ctx)`" in first
    assert "`(error, ctx)`" in second


def test_a_turn_that_starts_beside_an_overdue_plain_handler_is_warned_of(agent, caplog):
    gate, threads = threading.Event(), []

    @agent.on_message
    def slow(ctx):
        if ctx.message.text == "slow":
            threads.append(threading.current_thread())
            gate.wait(60)

    def warnings_after(text):
        caplog.clear()
        with contextlib.suppress(TurnEndedError):
            kit.say(text)
        return [line for line in caplog.messages if "still running" in line]

    with TestKit(agent, turn_deadline=1) as kit:
        assert warnings_after("slow") == []
        assert "(1 such in all)" in warnings_after("slow")[0]
        assert "(2 such in all)" in warnings_after("quick")[0]
        gate.set()
        for thread in threads:
            thread.join()
        assert warnings_after("quick") == []


def test_a_failed_reply_that_nobody_awaited_goes_to_on_error_and_the_log(agent, caplog):
    given = []

    @agent.on_message
    async def careless(ctx):
        ctx.reply("Refused")

    agent.on_error(lambda error, ctx: given.append(error.kind))
    with TestKit(agent) as kit:
        # Enough for a batch, and for each of its events when they are resent singly.
        for _ in range(4):
            kit.control("POST", "/faults", {"type": "planLimit"})
        with pytest.raises(NovuError):
            kit.say("Hi")
    assert given == ["plan_limit"]
    assert "the turn for onMessage failed" in caplog.text


def test_the_deadline_cancels_an_async_handler_and_frees_the_conversation(agent):
    cancelled = threading.Event()

    @agent.on_message
    async def hang(ctx):
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            if ctx.cancelled:
                cancelled.set()
            raise

    with TestKit(agent, turn_deadline=0.3) as kit, pytest.raises(TurnEndedError, match="deadline"):
        kit.say("Hi")
    assert cancelled.wait(60)


def test_a_users_stop_makes_a_plain_handlers_verbs_fail(agent, caplog):
    started, stopped, ended, seen = threading.Event(), threading.Event(), threading.Event(), []

    @agent.on_message
    def talk(ctx):
        started.set()
        stopped.wait(60)
        try:
            ctx.reply("Too late")
            ctx.reply("Far too late")
        except TurnEndedError:
            seen.append(ctx.cancelled)
            raise
        finally:
            ended.set()

    with TestKit(agent) as kit:
        saying = threading.Thread(target=kit.say, args=["Hi"])
        saying.start()
        started.wait(60)
        kit.control("POST", f"/conversations/{kit.conversation['id']}/actions", {"type": "stop"})
        stopped.set()
        saying.join()
        ended.wait(60)
    assert (seen, texts(kit.messages)) == ([True], ["Hi"])
    assert "Traceback" not in caplog.text


def test_the_kit_says_what_it_cannot_do_and_lends_its_emulator(agent):
    with TestKit(agent) as kit:
        with pytest.raises(AssertionError, match="nothing"):
            kit.click("nothing")
        with Client(**kit.client_options).turn(kit.conversation_ref) as turn:
            turn.reply("First")
    assert texts(kit.messages) == ["First"]
    with pytest.raises(TurnEndedError, match="closed"):
        kit.say("Late")


def test_the_type_checker_knows_each_handlers_context(tmp_path):
    source = """
from novu_agents import *
agent = Agent("a")
@agent.on_message
async def fine(ctx: AsyncMessageContext) -> None:
    await (await ctx.reply(ctx.message.text)).edit("b")
@agent.on_action
def blocking(ctx: ActionContext) -> str:
    ctx.reply("a").edit("b")
    return ctx.message.text  # wrong
@agent.on_action  # wrong
async def other_event(ctx: AsyncMessageContext) -> None: ...
@agent.on_message  # wrong
async def other_kind(ctx: MessageContext) -> None: ...
"""
    command = [sys.executable, "-m", "mypy", "--config-file", ROOT / "bindings/python/pyproject.toml"]
    report = subprocess.run([*command, "--cache-dir", tmp_path, "-c", source], capture_output=True, text=True)
    lines = {int(line.split(":")[1]) for line in report.stdout.splitlines() if ": error:" in line}
    assert lines == {number for number, line in enumerate(source.splitlines(), 1) if "# wrong" in line}
