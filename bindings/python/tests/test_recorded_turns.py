"""What Novu's own runtime sent for a handler, against what ours sends."""

import asyncio
import base64
import dataclasses
import functools
import inspect
import json
import re

import pytest

from deliveries import signed
from novu_agents import SUPPRESS, Agent, Bridge, OutgoingFile
from support import ROOT, as_text, numbered, serving_json

CASES = {
    path.stem: path.read_text("utf-8") for path in sorted((ROOT / "tests/conformance/turns").glob("*.json"))
}
TYPING_OFF = {"type": "channel.typing", "state": "off"}
FINISH = {"type": "run-finish", "outcome": "completed"}


def snake_case(name):
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def file_of(file):
    data = file.get("dataBase64")
    if "dataUtf8" in file or "dataZeroBytes" in file:
        data = base64.b64encode(file.get("dataUtf8", "").encode() or bytes(file["dataZeroBytes"])).decode()
    return OutgoingFile(file["filename"], mime_type=file.get("mimeType"), data=data, url=file.get("url"))


def seen(ctx, error, path):
    if path.startswith("metadata"):
        return functools.reduce(dict.get, path.split(".")[1:], ctx.metadata.current)
    if path == "error.message":
        return str(error)
    value = functools.reduce(
        getattr, snake_case(path.replace("action.id", "action.actionId")).split("."), ctx
    )
    return dataclasses.asdict(value) if dataclasses.is_dataclass(value) else value


def perform(ctx, step, messages, case):
    def message():
        return (
            ctx.decision.approval_message if step["handle"] == "approvalMessage" else messages[step["handle"]]
        )

    content, files = (
        step.get("markdown") or step.get("card"),
        [file_of(file) for file in step.get("files", ())],
    )
    human = {"to": step.get("to"), "sender": step.get("from"), "ttl_seconds": step.get("ttlSeconds")}
    card = next(iter(case.get("renderApproval", {}).values()), None)
    return {
        "reply": lambda: ctx.reply(content, files=files),
        "edit": lambda: message().edit(content, files=files),
        "delete": lambda: message().delete(),
        "typing": lambda: ctx.typing(step.get("status")),
        "typingStop": ctx.stop_typing,
        "metadataSet": lambda: ctx.metadata.set(step["key"], step["value"]),
        "metadataDelete": lambda: ctx.metadata.delete(step["key"]),
        "metadataClear": ctx.metadata.clear,
        "trigger": lambda: ctx.trigger(step["workflowId"], to=step.get("to"), payload=step.get("payload")),
        "resolve": lambda: ctx.resolve(step.get("summary")),
        "addReaction": lambda: ctx.add_reaction(step["messageId"], step["emoji"]),
        "deleteMessage": lambda: ctx.delete_message(step["messageId"]),
        "emit": lambda: ctx.emit(step["name"], step["data"]),
        "ask": lambda: ctx.ask(step["prompt"], **human),
        "approve": lambda: ctx.ask_approval(step["prompt"], **human),
        "choose": lambda: ctx.ask_choice(step["prompt"], step["options"], **human),
        "tell": lambda: ctx.tell(step["prompt"], **human),
        "requestToolApproval": lambda: ctx.request_tool_approval(step["toolCall"], card=card),
        "toolResult": lambda: ctx.tool_result(
            step["toolCallId"], step["output"], tool_name=step["toolName"], preview=step.get("preview")
        ),
    }[step["do"]]()


def handler_of(steps, case, sightings, is_async):
    async def awaiting(*arguments):
        ctx, messages = arguments[-1], {}
        for step in steps:
            if step["do"] == "return":
                return SUPPRESS if step.get("suppress") else step.get("markdown") or step["card"]
            if step["do"] == "throw":
                raise RuntimeError(step["message"])
            if step["do"] == "expect":
                sightings.append((seen(ctx, arguments[0], step["path"]), step["equals"]))
                continue
            result = perform(ctx, step, messages, case)
            messages[step.get("as")] = await result if inspect.isawaitable(result) else result

    return awaiting if is_async else lambda *arguments: asyncio.run(awaiting(*arguments))


def flattened(bodies):
    """Less the closing typing-off, and the text of an error."""
    events = [item["event"] for body in bodies for item in body["events"]]
    events = [{"type": "run-error"} if event["type"] == "run-error" else event for event in events]
    return events[:-1] if events[-1:] == [TYPING_OFF] else events


def as_we_differ(name, events):
    """The differences that the design asks for, each applied to the recording."""
    call_order = {"emit-custom": [0, 2, 1, 3, 4], "queued-order": [0, 5, 4, 3, 2, 1, 7, 6, 8]}
    call_order |= {
        "tool-approval-default": [0, 2, 1, 3],
        "throw": [0, 1, 2],
        "ingest-retry": [0, 1, 6] * 3,
    }
    if name in call_order:
        return [events[index] for index in call_order[name]]
    if name == "triggers":
        events[4]["signal"]["to"] = [events[4]["signal"]["to"]]
    if name == "human-requests":
        for signal in (event["signal"] for event in events[1:5]):
            signal["card"] = {"title": signal["prompt"]} | {
                key: signal[key] for key in signal.keys() & {"options"}
            }
    if name == "ingest-rejects":
        sorry = events[1] | {"messageId": "{{msg:2}}", "content": {"markdown": "Sorry"}}
        # The refused batch is resent singly, and then the run goes on.
        return [*events, *events, sorry, FINISH]
    return [] if name == "unknown-event" else events


@pytest.mark.parametrize("is_async", [False, True], ids=["def", "async def"])
@pytest.mark.parametrize("name", CASES)
def test_a_handler_sends_what_was_recorded(name, is_async, caplog):
    case, bodies, sightings = json.loads(CASES[name]), [], []
    responses = [recorded["response"] for recorded in case["requests"]]

    def answer(body):
        bodies.append(body)
        if case["transport"] == "legacy":
            return 200, next(
                (each["response"]["body"] for each in case["requests"] if each["body"] == body), {}
            )
        if name == "ingest-rejects":
            return (400, responses[0]["body"]) if '"hi"' in json.dumps(body) else (200, {"data": None})
        failure = responses[len(bodies) - 1] if name == "ingest-retry" and len(bodies) < 3 else None
        return (failure["status"], failure["body"]) if failure else (200, {"data": None})

    agent = Agent(case["inbound"]["agentId"])
    for handler, steps in case["handlers"].items():
        getattr(agent, snake_case(handler))(handler_of(steps, case, sightings, is_async))
    with serving_json(answer) as url:
        bridge = Bridge([agent], secret_key="recorded", api_url=url, finish_before_response=True)
        response = bridge.handle(
            signed("recorded", json.dumps(case["inbound"]).replace("{{api}}", url).encode())
        )

    assert {"status": response.status, "body": json.loads(response.body)} == case["bridgeResponse"]
    assert len(sightings) == CASES[name].count('"expect"')
    assert [ours for ours, _ in sightings] == [theirs for _, theirs in sightings]
    assert "boom" not in json.dumps(bodies)
    recorded = [each["body"] for each in case["requests"]]
    if case["transport"] == "legacy":
        assert as_text(bodies) == as_text(recorded)
        assert ("cannot carry `emit`" in caplog.text) == (name == "legacy-reply")
        return
    ours, theirs = numbered(flattened(bodies)), as_we_differ(name, flattened(recorded))
    if name == "tool-approval-card-overrides":
        card = as_text(ours.pop(2)["content"]["card"])
        assert '"title": "Refund?"' in card
        assert '"label": "Pay"' in card
        del theirs[1]["deliverCard"]
    assert ours == theirs
