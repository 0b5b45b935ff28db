"""Turns as the real OpenTelemetry SDK and Sentry see them."""

import json
import os
import threading
from collections import Counter

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from deliveries import PATIENCE, event, get, serving
from novu_agents import Agent, Bridge, _logs
from novu_agents.otel import instrument
from support import AGENT, CONVERSATION, HELLO


@pytest.fixture
def traced(monkeypatch):
    """The program's tracer, and what gives the spans that have ended."""
    monkeypatch.setattr(_logs, "telemetry", None)
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    instrument(tracer_provider=provider)
    return provider.get_tracer("shop"), exporter.get_finished_spans


def counts(points, attribute):
    return {point["attributes"][attribute]: point["count"] for point in points}


@pytest.mark.skipif(os.name != "posix", reason="passes a socket to the server")
def test_a_faulty_conversation_through_fastapi(novu):
    with serving(novu, "uvicorn", "observed_app:app") as (_, port):
        get(port, "/openapi.json")
        novu.control("PUT", f"/agents/{AGENT}/bridge", {"url": f"http://127.0.0.1:{port}/api/novu"})
        novu.inject("rateLimit", retryAfter=0)
        novu.inject("rateLimit", retryAfter=0)
        outcomes = []
        for text in ("private retry", "private raise", "private hang"):
            novu.control("POST", f"/conversations/{CONVERSATION}/actions", {"type": "say", "text": text})
            outcomes.append(get(port, "/report"))
        seen = get(port, "/seen")
    assert outcomes == ["completed", "failed", "deadline"]

    by_id = {span["context"]["span_id"]: span for span in seen["spans"]}
    turns = [span for span in seen["spans"] if span["name"] == "novu.turn"]
    assert [turn["attributes"]["novu.outcome"] for turn in turns] == outcomes
    assert [turn["status"]["status_code"] for turn in turns] == ["UNSET", "ERROR", "ERROR"]
    assert len({turn["context"]["trace_id"] for turn in turns}) == 3
    statuses = []
    for turn in turns:
        assert (turn["kind"], by_id[turn["parent_id"]]["kind"]) == ("SpanKind.CONSUMER", "SpanKind.SERVER")
        assert turn["attributes"]["novu.conversation.id"] == CONVERSATION
        own, *calls = (span for span in seen["spans"] if span["parent_id"] == turn["context"]["span_id"])
        assert (own["name"], {(call["name"], call["kind"]) for call in calls}) == (
            "look up",
            {("POST", "SpanKind.CLIENT")},
        )
        statuses.append([call["attributes"]["http.response.status_code"] for call in calls])
    received = [request["status"] for request in novu.requests()]
    assert statuses[0] == [429, 429, 200]
    assert [status for turn in statuses for status in turn] == received
    raised, overdue = (turn["events"][0]["attributes"] for turn in turns[1:])
    assert (raised["exception.type"], raised["exception.message"]) == ("LookupError", "no such order")
    assert "deadline" in overdue["exception.message"]

    metrics = seen["metrics"]
    assert counts(metrics["http.client.request.duration"], "http.response.status_code") == Counter(received)
    assert counts(metrics["novu.turn.duration"], "novu.outcome") == Counter(outcomes)
    assert counts(metrics["novu.turn.wait"], "novu.outcome") == Counter(outcomes)
    assert [point["value"] for point in metrics["novu.turn.active"]] == [0]
    exported = json.dumps([seen["spans"], metrics])
    assert "private" not in exported
    assert novu.key not in json.dumps(seen)

    crash, deadline = (each["exception"]["values"][-1] for each in seen["events"])
    assert (crash["type"], crash["stacktrace"]["frames"][-1]["function"]) == ("LookupError", "answer")
    assert deadline["type"] == "TurnEndedError"
    assert "deadline" in deadline["value"]
    assert {each["tags"]["novu.conversation_id"] for each in seen["events"]} == {CONVERSATION}


def test_the_trace_follows_a_delivery_through_the_store(traced, novu, tmp_path):
    (tracer, finished), agent = traced, Agent(AGENT)
    started, gate, reported = threading.Event(), threading.Event(), threading.Event()

    @agent.on_message
    def answer(ctx):
        if ctx.attempt == 1:
            started.set()
            gate.wait(PATIENCE)
        return "Answer"

    options = novu.options | {"store": f"sqlite:{tmp_path / 'agent.db'}"}
    web, worker = Bridge([agent], **options), Bridge([agent], on_turn_end=lambda _: reported.set(), **options)
    with tracer.start_as_current_span("request") as request:
        web.handle(event(novu))
    assert started.wait(PATIENCE)
    web.close(0)
    worker.start()
    assert reported.wait(PATIENCE)
    gate.set()
    worker.close()

    turns = [span for span in finished() if span.name == "novu.turn"]
    ends = [(turn.attributes["novu.attempt"], turn.attributes["novu.outcome"]) for turn in turns]
    assert ends == [(1, "closed"), (2, "completed")]
    assert {turn.parent.span_id for turn in turns} == {request.context.span_id}
    assert {span.context.trace_id for span in finished()} == {request.context.trace_id}


def test_a_clients_call_is_a_child_of_its_callers_span(traced, client, novu):
    tracer, finished = traced
    novu.inject("rateLimit", retryAfter=0)
    with tracer.start_as_current_span("job") as job:
        client.send_reply(AGENT, HELLO)
    first, second, _ = finished()
    assert {first.parent.span_id, second.parent.span_id} == {job.context.span_id}
    assert (first.attributes["error.type"], first.status.is_ok) == ("429", False)
    assert (second.attributes["http.request.resend_count"], second.status.is_ok) == (1, True)
    assert second.instrumentation_scope.name == "novu-agents"
