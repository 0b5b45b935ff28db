"""What the adapters do beyond `runs.json`, and the examples that call a model."""

import base64
import json
import os
import runpy
import subprocess

import agents
import openai
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from pydantic_ai.models.function import DeltaThinkingPart, DeltaToolCall, FunctionModel

import frameworks
from deliveries import PATIENCE, serving
from model_server import OUTAGE, call
from novu_agents import Agent, RunError
from novu_agents.langchain import runner as langchain_runner
from novu_agents.openai_agents import runner as openai_agents_runner
from novu_agents.pydantic_ai import runner as pydantic_ai_runner
from novu_agents.testing import TestKit
from support import AGENT, ROOT, texts

ADAPTERS = ["pydantic_ai", "langchain", "openai_agents"]
REFUND = call("call_1", "refund", order=88)
DONE = {"text": ["Done."]}


def kit_for(handler, **options):
    agent = Agent(AGENT)
    agent.on_run(handler)
    return TestKit(agent, **options)


@pytest.mark.skipif(os.name != "posix", reason="hands a socket to the server")
@pytest.mark.parametrize("adapter", ADAPTERS)
def test_an_approval_resumes_in_another_process_and_its_tool_runs_once(adapter, novu, model, tmp_path):
    environment = {"ADAPTER": adapter, "NOVU_AGENTS_STORE": f"sqlite:{tmp_path / 'agent.db'}"}
    options = {"environment": environment, "stdout": subprocess.PIPE, "text": True}

    def in_a_new_process(*actions):
        with serving(novu, "uvicorn", "refunding_app:asgi", "--no-access-log", **options) as (process, port):
            novu.control("PUT", f"/agents/{AGENT}/bridge", {"url": f"http://127.0.0.1:{port}/api/novu"})
            for action, members in actions:
                novu.act(action, **members)
            process.terminate()
            return process.communicate(timeout=PATIENCE)[0]

    model.play([{"calls": [call("call_0", "lookup", order=88), REFUND]}, DONE])
    assert in_a_new_process(("say", {"text": "Refund 88"})) == ""
    assert in_a_new_process(*[("approve", {"approvalId": "call_1"})] * 2) == "refund 88\n"
    assert (novu.texts()[-1], len(model.requests)) == ("Done.", 2)
    assert "order 88 has shipped" in json.dumps(model.requests[1])


def test_a_thinking_signature_goes_back_to_pydantic_ais_model(model):
    given = []

    async def think(messages, _):
        given[:] = [part for message in messages for part in message.parts]
        if len(messages) == 1:
            yield {0: DeltaThinkingPart(content="They want money.", signature="EqQB+/=signed")}
            yield {1: DeltaToolCall("refund", '{"order": 88}', tool_call_id="call_1")}
        else:
            yield "Done."

    brain = frameworks.pydantic_ai_agent(frameworks.Tools())
    with kit_for(pydantic_ai_runner(brain, lambda _: {"model": FunctionModel(stream_function=think)})) as kit:
        kit.say("Refund 88")
        assert texts(kit.approve()) == ["Done."]
    assert [part.part_kind for part in given] == ["user-prompt", "thinking", "tool-call", "tool-return"]
    assert (given[1].content, given[1].signature) == ("They want money.", "EqQB+/=signed")


# Pydantic AI takes OpenAI's item ids out of AG-UI messages, and sends no encrypted reasoning without them.
@pytest.mark.parametrize("adapter", ["langchain", "openai_agents"])
def test_encrypted_reasoning_goes_back_to_the_provider_before_its_call(adapter, model):
    options = {"responses": True} if adapter == "langchain" else {}
    thinking = {"reasoning": "They want money.", "signature": "gAAAA+/=sealed", "text": ["One moment."]}
    model.play([thinking | {"calls": [REFUND]}, DONE, DONE])
    with kit_for(getattr(frameworks, adapter)(frameworks.Tools(), **options)) as kit:
        kit.say("Refund 88")
        kit.approve()
        kit.say("Thanks")
        assert "money" not in json.dumps(texts(kit.messages))
    for request in model.requests[1:]:
        items = request["input"][1:5]
        kinds = [item.get("type", "message") for item in items]
        assert kinds == ["reasoning", "message", "function_call", "function_call_output"]
        assert items[0]["encrypted_content"] == "gAAAA+/=sealed"
        assert json.loads(items[2]["arguments"]) == {"order": 88}


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_a_model_is_told_that_a_call_was_denied(adapter, model):
    model.play([{"calls": [REFUND]}, DONE])
    with kit_for(getattr(frameworks, adapter)(frameworks.Tools())) as kit:
        kit.say("Refund 88")
        kit.deny()
    assert "denied" in json.dumps(model.requests[1])


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_the_providers_own_exception_fails_the_turn(adapter, model):
    model.play([{"then": "fail"}])
    with (
        kit_for(getattr(frameworks, adapter)(frameworks.Tools())) as kit,
        pytest.raises((openai.APIError, pydantic_ai.ModelAPIError), match=OUTAGE),
    ):
        kit.say("Hello")


def pydantic_ai_with_settings(**options):
    def refund(run: pydantic_ai.RunContext[str], order: int) -> str:
        return f"{run.deps} refunded {order}"

    tools, output = (
        [pydantic_ai.Tool(refund, requires_approval=True)],
        [str, pydantic_ai.DeferredToolRequests],
    )
    brain = pydantic_ai.Agent("openai:gpt-6.1-sol", tools=tools, output_type=output, deps_type=str)
    return pydantic_ai_runner(brain, lambda ctx: {"deps": ctx.context["tenant"]}, **options)


def langchain_with_settings(**options):
    def refund(order: int, runtime: ToolRuntime[str]) -> str:
        """Refunds an order."""
        return f"{runtime.context} {runtime.config['configurable']['verb']} {order}"

    async def settings(ctx):
        return {"context": ctx.context["tenant"], "config": {"configurable": {"verb": "refunded"}}}

    middleware = [HumanInTheLoopMiddleware({"refund": True})]
    brain = create_agent("openai:gpt-6.1-sol", [refund], middleware=middleware, context_schema=str)
    return langchain_runner(brain, settings, **options)


def openai_agents_with_settings(**options):
    @agents.function_tool(needs_approval=True)
    def refund(run: agents.RunContextWrapper[str], order: int) -> str:
        return f"{run.context} refunded {order}"

    def settings(ctx):
        return {"context": ctx.context["tenant"], "run_config": agents.RunConfig(model="gpt-6.1-sol")}

    return openai_agents_runner(agents.Agent("Support", tools=[refund]), settings, **options)


@pytest.mark.parametrize(
    "make", [pydantic_ai_with_settings, langchain_with_settings, openai_agents_with_settings]
)
def test_a_turns_settings_reach_an_approved_tool_and_a_file_can_go_by_its_link(make, model):
    model.play([{"calls": [REFUND]}, DONE])
    with kit_for(make(files="url"), context={"tenant": "Acme"}) as kit:
        kit.say("Refund 88", files={"parcel.png": b"picture"})
        link = kit.messages[0].files[0]["url"].split("?")[0]
        kit.approve()
    first, second = map(json.dumps, model.requests)
    assert (link in first, "base64" in first, "Acme refunded 88" in second) == (True, False, True)


@pytest.mark.parametrize("runner", [pydantic_ai_runner, langchain_runner, openai_agents_runner])
def test_a_runner_refuses_the_wrong_arguments_at_once(runner):
    with pytest.raises(TypeError, match="lambda ctx"):
        runner(Agent(AGENT), {"context": 1})
    with pytest.raises(TypeError, match="`runner` takes"):
        runner(Agent(AGENT))


def test_an_approval_resumes_in_the_agent_that_was_handed_off_to(model):
    tools, handoffs = frameworks.Tools(), []
    handoff = agents.handoff(frameworks.openai_agent(tools), on_handoff=handoffs.append)
    triage = agents.Agent("Triage", model="gpt-6.1-sol", handoffs=[handoff])
    model.play([{"calls": [call("call_0", "transfer_to_support")]}, {"calls": [REFUND]}, DONE])
    with kit_for(openai_agents_runner(triage)) as kit:
        kit.say("Refund 88")
        assert texts(kit.approve()) == ["Done."]
    assert (tools.ran, len(handoffs)) == (["refund 88"], 1)
    assert "refund" in [tool["name"] for tool in model.requests[2]["tools"]]


def test_an_approval_inside_an_agent_that_is_a_tool_is_refused(model):
    tools = frameworks.Tools()
    inner = frameworks.openai_agent(tools).as_tool("billing", "Refunds", on_stream=lambda _: None)
    outer = agents.Agent("Triage", model="gpt-6.1-sol", tools=[inner])
    model.play([{"calls": [call("call_0", "billing", input="Refund 88")]}, {"calls": [REFUND]}])
    with kit_for(openai_agents_runner(outer)) as kit, pytest.raises(RunError, match="used as a tool"):
        kit.say("Refund 88")
    assert tools.ran == []


def test_a_call_that_a_second_middleware_guards_waits_for_its_own_approval(model):
    class Second(HumanInTheLoopMiddleware):
        pass

    tools = frameworks.Tools()
    model.play([{"calls": [call("call_0", "lookup", order=88), REFUND]}, DONE])
    with kit_for(frameworks.langchain(tools, middleware=[Second({"lookup": True})])) as kit:
        assert (len(kit.say("Refund 88")), tools.ran) == (2, [])
        kit.approve("call_0")
        assert texts(kit.approve("call_1")) == ["Done."]
    assert sorted(tools.ran) == ["lookup 88", "refund 88"]


def test_a_model_inside_a_langchain_tool_does_not_speak_to_the_user(model):
    async def research() -> str:
        """Asks another model."""
        return (await ChatOpenAI(model="gpt-6.1-sol").ainvoke("Think")).text

    model.play([{"calls": [call("call_1", "research")]}, {"text": ["Private notes"]}, DONE])
    with kit_for(langchain_runner(create_agent("openai:gpt-6.1-sol", [research]))) as kit:
        assert texts(kit.say("Hello")) == ["Done."]
    assert "Private notes" in json.dumps(model.requests[2])


def graph_of(node):
    return StateGraph(MessagesState).add_node("node", node).add_edge(START, "node").compile()


def test_a_graphs_own_message_is_shown_and_its_history_is_not():
    graph = graph_of(
        lambda state: {"messages": [*state["messages"], ("ai", f"{len(state['messages'])} so far")]}
    )
    with kit_for(langchain_runner(graph)) as kit:
        assert [texts(kit.say("Count")) for _ in range(2)] == [["1 so far"], ["3 so far"]]


def test_an_interrupt_that_is_no_approval_is_refused():
    graph = graph_of(lambda _: interrupt("Which day?"))
    with kit_for(langchain_runner(graph)) as kit, pytest.raises(RunError, match="HumanInTheLoopMiddleware"):
        kit.say("Book it")


@pytest.mark.parametrize("name", [*ADAPTERS, "openai"])
def test_an_example_sees_a_picture_calls_a_tool_and_asks_for_approval(name, model, monkeypatch):
    monkeypatch.setenv("NOVU_SECRET_KEY", "test")
    example = runpy.run_path(str(ROOT / f"examples/python/model_{name}.py"))
    looking = {"text": ["Let me ", "look."], "calls": [call("call_0", "lookup", order=88)]}
    model.play([looking, {"calls": [REFUND]}, DONE, {"calls": [call("call_2", "refund", order=89)]}, DONE])
    with TestKit(example["helpdesk"]) as kit:
        assert texts(kit.say("Order 88 came broken", files={"lamp.png": b"shards"})) == ["Let me look.", None]
        assert texts(kit.approve()) == ["Done."]
        kit.say("And 89")
        assert texts(kit.deny()) == ["Done."]
    given = list(map(json.dumps, model.requests))
    assert f"data:image/png;base64,{base64.b64encode(b'shards').decode()}" in given[0]
    assert [request.count("Order 88 has shipped.") for request in given] == [0, 1, 1, 1, 1]
    assert [request.count("is refunded.") for request in given] == [0, 0, 1, 1, 1]
