"""FastAPI with OpenTelemetry's SDK and Sentry's defaults. Both export to memory, which `/seen` shows."""

import asyncio
import json

import sentry_sdk
from fastapi import FastAPI
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from sentry_sdk.transport import Transport

from novu_agents import Agent, Bridge
from novu_agents.otel import instrument

spans, reader, events, reports = InMemorySpanExporter(), InMemoryMetricReader(), [], asyncio.Queue()


class InMemory(Transport):
    def capture_envelope(self, envelope):
        events.extend(filter(None, [envelope.get_event()]))


sentry_sdk.init(dsn="http://key@127.0.0.1:1/1", transport=InMemory)
provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
metrics.set_meter_provider(MeterProvider([reader]))
instrument()

agent = Agent("helpdesk")


@agent.on_message
async def answer(ctx):
    with trace.get_tracer("shop").start_as_current_span("look up"):
        pass
    if "raise" in ctx.message.text:
        raise LookupError("no such order")
    if "hang" in ctx.message.text:
        await asyncio.Event().wait()
    return "A private answer"


bridge = Bridge([agent], turn_deadline=4, on_turn_end=reports.put)
app = FastAPI(lifespan=bridge.lifespan)
app.add_route("/api/novu", bridge.asgi)


@app.get("/report")
async def report():
    return (await reports.get()).outcome


@app.get("/seen")
async def seen():
    (resource,) = json.loads(reader.get_metrics_data().to_json())["resource_metrics"]
    (ours,) = (scope for scope in resource["scope_metrics"] if scope["scope"]["name"] == "novu-agents")
    return {
        "spans": [json.loads(span.to_json()) for span in spans.get_finished_spans()],
        "metrics": {metric["name"]: metric["data"]["data_points"] for metric in ours["metrics"]},
        "events": json.loads(json.dumps(events, default=str)),
    }
