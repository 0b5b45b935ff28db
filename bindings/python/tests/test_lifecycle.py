"""`tests/scenarios/lifecycle.json`, with blocking verbs and with awaited ones."""

import asyncio
import contextlib
import json
import threading

import pytest

from deliveries import event
from novu_agents import Agent, AsyncClient, Bridge, Client, ConversationRef, NovuError
from support import AGENT, CONVERSATION, ROOT

SCENARIOS = json.loads((ROOT / "tests/scenarios/lifecycle.json").read_bytes())
SLACK = ConversationRef(AGENT, CONVERSATION, platform="slack")
NOTICE = "The agent could not finish that."


class Thrown(Exception):
    """The code's own error."""


def text_of(chunk):
    if not isinstance(chunk, dict):
        return chunk
    if "throw" in chunk:
        raise Thrown
    return "".join(map(chr, chunk["units"]))


class Code:
    """A scenario's steps as a turn's code."""

    def __init__(self, novu):
        self.novu, self.is_over, self.tasks, self.reports = novu, threading.Event(), [], []

    def produce(self, turn, chunks):
        for chunk in chunks:
            match chunk:
                case {"pauseMs": pause}:
                    self.is_over.wait(pause / 1000)
                case {"reply": text}:
                    turn.reply(text)
                case _:
                    yield text_of(chunk)

    async def produce_async(self, turn, chunks):
        for chunk in chunks:
            match chunk:
                case {"pauseMs": pause}:
                    await asyncio.sleep(pause / 1000)
                case {"reply": text}:
                    await turn.reply(text)
                case _:
                    yield text_of(chunk)

    def start(self, turn, step, produce, next):
        match step:
            case {"do": "control"}:
                self.novu.control("POST", step["path"], step.get("body"))
            case {"do": "reply"}:
                return turn.reply(step["text"])
            case {"do": "typing" | "flush" as verb}:
                return getattr(turn, verb)()
            case {"do": "stream"}:
                return turn.stream(produce(turn, step["chunks"]))
            case {"do": "trigger"}:
                turn.trigger(step["workflowId"])
            case {"do": "setMetadata"}:
                turn.metadata.set(step["key"], step["value"])
            case {"do": "return", "text": text}:
                return text
            case {"do": "return", "chunks": chunks}:
                return produce(turn, chunks)
            case {"do": "return", "ask": question}:
                return turn.ask(question)
            case {"do": "return", "metadataKeys": True}:
                return ",".join(sorted(turn.metadata.current))
            case {"do": "return", "local": True}:
                return turn.locals["value"]
            case {"do": "setLocal"}:
                turn.locals["value"] = step["value"]
            case {"do": "next"}:
                return next()
            case {"do": "throw"}:
                raise Thrown
            case _:
                pytest.fail(f"unknown step: {step}")

    def run(self, turn, steps, next=None):
        for step in steps:
            with contextlib.suppress(*(NovuError, Thrown) if step.get("wait") == "catch" else ()):
                result = self.start(turn, step, self.produce, next)
            if step["do"] == "return":
                return result

    async def run_async(self, turn, steps, next=None):
        for step in steps:
            result = self.start(turn, step, self.produce_async, next)
            if step["do"] == "return":
                return result
            match step.get("wait"):
                case None if result:
                    await result
                case "catch":
                    with contextlib.suppress(NovuError, Thrown):
                        await result
                case "briefly":
                    with contextlib.suppress(asyncio.TimeoutError):
                        await asyncio.wait_for(result, 0.05)
                case "detached":
                    self.tasks.append(asyncio.gather(result, return_exceptions=True))


def in_turn(scenario, code, is_async, options):
    async def main():
        async with AsyncClient(**options).turn(SLACK) as turn:
            await code.run_async(turn, scenario["steps"])

    if is_async:
        return asyncio.run(main())
    with Client(**options).turn(SLACK) as turn:
        code.run(turn, scenario["steps"])


def in_handler(scenario, code, is_async, options):
    def handler(steps):
        async def awaiting(*arguments):
            return await code.run_async(arguments[-1], steps)

        return awaiting if is_async else lambda *arguments: code.run(arguments[-1], steps)

    def middleware(steps, is_async):
        async def awaiting(ctx, next):
            return await code.run_async(ctx, steps, next)

        return awaiting if is_async else lambda ctx, next: code.run(ctx, steps, next)

    agent = Agent(AGENT)
    agent.on_message(handler(scenario["steps"]))
    if "onError" in scenario:
        agent.on_error(handler(scenario["onError"]))
    bridge = Bridge(
        [agent], turn_deadline=scenario.get("deadlineSeconds"), on_turn_end=code.reports.append, **options
    )
    layers = scenario.get("middleware", [])
    for depth, steps in enumerate(layers):
        # When they are mixed, each is of the other kind than the one that it wraps.
        is_flipped = "mixed" in scenario and (len(layers) - depth) % 2 == 1
        bridge.use(middleware(steps, is_async != is_flipped))
    delivery = bridge.accept(event(code.novu)).delivery
    if scenario.get("closed"):
        bridge.close()
    if is_async:
        return asyncio.run(bridge.run_async(delivery))
    bridge.run(delivery)


def cases():
    for scenario in SCENARIOS:
        # Blocking code cannot go on without waiting.
        can_block = all(step.get("wait") in (None, "catch") for step in scenario["steps"])
        for place in scenario["in"] if "python" in scenario.get("languages", ["python"]) else ():
            for kind in ("sync", "async") if can_block else ("async",):
                yield pytest.param(scenario, place, kind == "async", id=f"{scenario['name']}-{place}-{kind}")
                if "middleware" in scenario:
                    mixed = scenario | {"mixed": True}
                    yield pytest.param(mixed, place, kind == "async", id=f"{scenario['name']}-mixed-{kind}")


@pytest.mark.parametrize(("scenario", "place", "is_async"), list(cases()))
def test_a_turn_ends_as_the_scenario_says(scenario, place, is_async, novu):
    code, expected, error = Code(novu), scenario["expect"], None
    options = novu.options | {"max_retries": 0, "timeout": scenario.get("timeoutSeconds")}

    def described(failure):
        if isinstance(failure, NovuError):
            names = expected["error"] if isinstance(expected.get("error"), dict) else ["kind", "args"]
            return {name: getattr(failure, name) for name in names}
        return "thrown" if isinstance(failure, Thrown) else failure

    try:
        {"turn": in_turn, "handler": in_handler}[place](scenario, code, is_async, options)
    except (Thrown, NovuError) as failure:
        error = described(failure)
    finally:
        code.is_over.set()
    conversation = novu.conversation()
    shown = [message["markdown"] for message in conversation["messages"] if message["sender"] == "agent"]
    messages = [text for text in shown if NOTICE not in text]
    assert {
        "messages": messages,
        "notices": len(shown) - len(messages),
        "triggers": len(conversation["triggers"]),
        "error": error,
    } == {"notices": 0, "triggers": 0, "error": None} | expected
    if place == "turn" or scenario.get("closed"):
        assert code.reports == []
        return
    (report,) = code.reports
    stated = {"outcome": "failed" if error else "completed"} | scenario.get("report", {})
    assert {name: getattr(report, name) for name in stated} == stated
    assert described(report.error) == error
