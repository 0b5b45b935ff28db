"""Shows turns and requests to Novu in OpenTelemetry: call `instrument()`. It needs the extra `otel`."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from . import _logs, _native

try:
    from opentelemetry import context, metrics, trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
except ImportError as error:
    raise ImportError(
        "OpenTelemetry is missing. Install it with `pip install 'novu-agents[otel]'`."
    ) from error

__all__ = ["instrument"]

_SCOPE = "novu-agents"
# The SDK's own buckets are for milliseconds. The first are those of the HTTP conventions.
_REQUEST_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10)
_TURN_BUCKETS = (*_REQUEST_BUCKETS, 30, 60, 120, 300, 600)
# These would give a metric a series for each conversation or attempt.
_ONLY_ON_SPANS = ("url.full", "http.request.resend_count")
_W3C = TraceContextTextMapPropagator()


def instrument(
    *,
    tracer_provider: trace.TracerProvider | None = None,
    meter_provider: metrics.MeterProvider | None = None,
) -> None:
    """From now on, every client and bridge of this process makes spans and metrics.

    A turn's span is a child of its request's, in whichever process it runs, and is current in its handler.
    The providers are the global ones unless you give others. A second call replaces the first.
    """
    _logs.telemetry = _Telemetry(
        trace.get_tracer(_SCOPE, _native.VERSION, tracer_provider),
        metrics.get_meter(_SCOPE, _native.VERSION, meter_provider),
    )
    _native.log_debug()


class _Telemetry:
    def __init__(self, tracer: trace.Tracer, meter: metrics.Meter) -> None:
        def seconds(name: str, description: str, buckets: tuple[float, ...]) -> metrics.Histogram:
            return meter.create_histogram(name, "s", description, explicit_bucket_boundaries_advisory=buckets)

        self._tracer = tracer
        self._turn: ContextVar[trace.Span | None] = ContextVar("novu.turn", default=None)
        self._active = meter.create_up_down_counter("novu.turn.active", "{turn}", "Turns that are running.")
        self._duration = seconds("novu.turn.duration", "How long turns ran.", _TURN_BUCKETS)
        self._wait = seconds("novu.turn.wait", "How long deliveries waited for their turn.", _TURN_BUCKETS)
        self._requests = seconds(
            "http.client.request.duration", "Duration of HTTP client requests.", _REQUEST_BUCKETS
        )

    def carry(self, request: _native.Request) -> None:
        """Lets the current span follow a delivery through the store."""
        headers: dict[str, str] = {}
        _W3C.inject(headers)
        if headers:
            request.set_trace(headers["traceparent"], headers.get("tracestate"))

    def observe(self, name: str, fields: dict[str, Any], error: BaseException | None) -> None:
        """A turn's records and handlers all have one `contextvars.Context`, which ends with the turn."""
        if name == "request":
            self._add_request(fields)
        elif name == "turn.start":
            self._start_turn(fields)
        elif name == "turn.end" and (span := self._turn.get()):
            self._end_turn(span, fields, error)

    def _start_turn(self, fields: dict[str, Any]) -> None:
        headers = {name: fields[name] for name in ("traceparent", "tracestate") if name in fields}
        parent = _W3C.extract(headers, context.get_current())
        attributes = {
            "novu.agent.id": fields["agent_id"],
            "novu.conversation.id": fields["conversation_id"],
            "novu.delivery.id": fields["delivery_id"],
            "novu.event": fields["event"],
            "novu.attempt": fields["attempt"],
        }
        span = self._tracer.start_span("novu.turn", parent, trace.SpanKind.CONSUMER, attributes)
        self._turn.set(span)
        context.attach(trace.set_span_in_context(span, parent))
        self._active.add(1, {"novu.agent.id": fields["agent_id"]})

    def _end_turn(self, span: trace.Span, fields: dict[str, Any], error: BaseException | None) -> None:
        agent = {"novu.agent.id": fields["agent_id"]}
        attributes = agent | {"novu.event": fields["event"], "novu.outcome": fields["outcome"]}
        self._active.add(-1, agent)
        self._duration.record(fields["duration"], attributes)
        self._wait.record(fields["waited"], attributes)
        span.set_attribute("novu.outcome", fields["outcome"])
        if error is not None:
            span.record_exception(error)
            span.set_status(trace.StatusCode.ERROR)
        span.end()

    def _add_request(self, fields: dict[str, Any]) -> None:
        attributes = {name: value for name, value in fields.items() if "." in name}
        method, start = fields["http.request.method"], round(fields["started"] * 1e9)
        span = self._tracer.start_span(method, None, trace.SpanKind.CLIENT, attributes, start_time=start)
        if "error.type" in attributes:
            span.set_status(trace.StatusCode.ERROR)
        span.end(start + round(fields["duration"] * 1e9))
        counted = {name: value for name, value in attributes.items() if name not in _ONLY_ON_SPANS}
        self._requests.record(fields["duration"], counted)
