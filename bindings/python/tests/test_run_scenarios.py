"""`tests/scenarios/runs.json`, through each adapter and through an AG-UI endpoint."""

import base64
import json
import types

import pytest
from ag_ui.core import Event, RunAgentInput
from pydantic import BaseModel, TypeAdapter
from pydantic_ai.ui.ag_ui import AGUIAdapter
from starlette.requests import Request

import frameworks
from deliveries import PATIENCE
from model_server import OUTAGE
from novu_agents import Agent, AsyncContext, Bridge, remote_runner
from support import AGENT, ROOT

SCENARIOS = json.loads((ROOT / "tests/scenarios/runs.json").read_bytes())
NOTICES = {
    "later": "The agent could not finish that. Please try again.",
    "3.19": "Something went wrong while processing your message. Please try again in a moment.",
}
FILES = {
    "image/png": ("parcel.png", b"\x89PNG\r\n\x1a\nparcel"),
    "application/pdf": ("a.pdf", b"%PDF-1.7 12"),
}
EVENT = TypeAdapter(Event)


def cases():
    for scenario in SCENARIOS:
        for release in [scenario["release"]] if "release" in scenario else ["later", "3.19"]:
            adapters = ["pydantic_ai", "langchain", "openai_agents", "remote"]
            # These differ from `langchain` only in how they ask for approval.
            if release == "later" and "refund" in json.dumps(scenario["model"]):
                adapters += ["langchain_per_call", "langgraph"]
            for adapter in adapters:
                yield pytest.param(scenario, adapter, release, id=f"{scenario['name']}-{adapter}-{release}")


def unknown_members(value):
    """AG-UI's models keep the members that they do not know, and would hide a misspelt one."""
    if isinstance(value, BaseModel):
        return [*(value.model_extra or ()), *unknown_members([member for _, member in value])]
    return [name for each in value for name in unknown_members(each)] if isinstance(value, list) else []


def check_run_input(given):
    assert unknown_members(RunAgentInput.model_validate(given, by_name=False)) == []
    return given


def checking_events(handler):
    async def run(ctx):
        events = handler(ctx)
        try:
            async for event in events:
                assert unknown_members(EVENT.validate_python(event, by_name=False)) == []
                yield event
        finally:
            await events.aclose()

    return run


@pytest.fixture(scope="module")
def hosts():
    """One server for the current `bridge`, and for a Pydantic AI endpoint over the current `brain`."""
    hosts = types.SimpleNamespace()

    async def app(scope, receive, send):
        if scope["path"] != "/ag-ui":
            return await hosts.bridge.asgi(scope, receive, send)
        request = Request(scope, receive)
        check_run_input(await request.json())
        response = await AGUIAdapter.dispatch_request(request, agent=hosts.brain)
        return await response(scope, receive, send)

    with frameworks.serving_asgi(app) as hosts.url:
        yield hosts


@pytest.mark.parametrize(("scenario", "adapter", "release"), list(cases()))
def test_a_run(scenario, adapter, release, novu, model, hosts, monkeypatch):
    run_input = AsyncContext.run_input

    async def checked_run_input(ctx, **options):
        return check_run_input(await run_input(ctx, **options))

    def start():
        agent = Agent(AGENT, overlap=scenario.get("overlap", "queue"))
        if adapter == "remote":
            hosts.brain = frameworks.pydantic_ai_agent(tools)
            agent.on_run(remote_runner(f"{hosts.url}/ag-ui"))
        else:
            agent.on_run(checking_events(getattr(frameworks, adapter)(tools)))
        agent.on_error(lambda error, _: causes.append(error))
        hosts.bridge = Bridge([agent], **novu.options)

    monkeypatch.setattr(AsyncContext, "run_input", checked_run_input)
    tools, causes, expected = frameworks.Tools(model), [], scenario["expect"]
    model.play(scenario["model"])
    responses = list(model.responses)
    novu.control("PATCH", "/switches", {"release": release})
    novu.control("PUT", f"/agents/{AGENT}/bridge", {"url": f"{hosts.url}/api/novu"})
    path = (
        "/conversations/"
        + novu.control("POST", "/conversations", {"platform": scenario.get("platform", "slack")})["id"]
    )
    start()
    try:
        for step in (each for each in scenario["user"] for _ in range(each.get("times", 1))):
            if "restart" in step:
                hosts.bridge.close()
                start()
                continue
            delivery = novu.control("POST", f"{path}/actions", action(step))
            if step.get("hangs"):
                assert model.hangs.acquire(timeout=PATIENCE)
                continue
            if "stop" in step:
                assert model.cancellations.acquire(timeout=PATIENCE)
                model.cancellations.release()
            novu.control("GET", f"/deliveries/{delivery['id']}/wait?timeoutMs=60000")
        for _ in range(expected.get("cancellations", 0)):
            assert model.cancellations.acquire(timeout=PATIENCE)
        assert not model.cancellations.acquire(blocking=False)
    finally:
        hosts.bridge.close(5)

    assert [OUTAGE in str(cause) for cause in causes] == [True] * expected.get("failures", 0), causes
    assert sorted(tools.ran) == sorted(expected.get("tools", []))
    check_conversation(novu.control("GET", path), expected, release)
    for request, response in zip(model.requests, responses, strict=True):
        check_request(request, response)


def action(step):
    if "say" in step:
        files = [(step["file"], *FILES[step["file"]])] if "file" in step else []
        attached = [{"mimeType": kind, "name": name, "data": encoded(data)} for kind, name, data in files]
        return {"type": "say", "text": step["say"], "attachments": attached}
    [kind] = step.keys() - {"times"}
    return {"type": "stop"} if kind == "stop" else {"type": kind, "approvalId": step[kind]}


def encoded(data):
    return base64.b64encode(data).decode()


def check_conversation(conversation, expected, release):
    shown = [message for message in conversation["messages"] if message["sender"] == "agent"]
    texts = [message["markdown"] for message in shown if not message["card"]]
    assert texts.count(NOTICES[release]) == expected.get("failures", 0)
    assert [text for text in texts if text != NOTICES[release]][
        expected.get("earlierMessages", 0) :
    ] == expected["messages"]
    if "steps" in expected and release == "later":
        assert [step["name"] for step in conversation["plan"]["steps"]] == expected["steps"]
    if "cards" in expected:
        cards = [json.dumps(message["card"]) for message in shown if message["card"]]
        for card, outcome in zip(cards, expected["cards"], strict=True):
            assert outcome in card


def check_request(request, response):
    items = request.get("messages") or request["input"]
    given = json.dumps(items)
    assert {text: given.count(text) for text in response.get("sees", [])} == dict.fromkeys(
        response.get("sees", []), 1
    )
    assert [text for text in [*response.get("lacks", []), *NOTICES.values()] if text in given] == []
    for kind in response.get("files", []):
        assert f"data:{kind};base64,{encoded(FILES[kind][1])}" in given
    # OpenAI refuses a call that has no result, or two.
    calls = [call["id"] for item in items for call in item.get("tool_calls") or []]
    calls += [item["call_id"] for item in items if item.get("type") == "function_call"]
    results = [item["tool_call_id"] for item in items if item.get("role") == "tool"]
    results += [item["call_id"] for item in items if item.get("type") == "function_call_output"]
    assert sorted(calls) == sorted(results)
