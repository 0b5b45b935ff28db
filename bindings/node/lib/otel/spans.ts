// Makes spans of the core's records.

import { types } from "node:util";
import {
  type Attributes,
  type Context,
  context,
  createTraceState,
  diag,
  isSpanContextValid,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { describe, type Fields } from "../logs.js";
import type { Observer } from "../records.js";
import type { Metrics } from "./metrics.js";

interface OpenTurn {
  span: Span;
  context: Context;
  measure(end: Fields): void;
}

/** By link and delivery. They outlast an observer, so that a second `instrument` leaves no span open. */
const openTurns = new WeakMap<object, Map<unknown, OpenTurn>>();

export class Spans implements Observer {
  constructor(
    private readonly tracer: Tracer,
    private readonly metrics: Metrics,
  ) {}

  /** The store holds W3C's form, whichever propagator the program has chosen for its headers. */
  trace(): [parent: string, state: string | undefined] | undefined {
    const active = trace.getSpanContext(context.active());
    if (!active || !isSpanContextValid(active)) return undefined;
    const flags = active.traceFlags.toString(16).padStart(2, "0");
    return [`00-${active.traceId}-${active.spanId}-${flags}`, active.traceState?.serialize() || undefined];
  }

  record(link: object, name: string, fields: Fields, report: () => void): void {
    const turns = openTurns.get(link) ?? new Map<unknown, OpenTurn>();
    openTurns.set(link, turns);
    if (name === "turn.start") guarded(() => turns.set(fields.deliveryId, this.#startTurn(fields)));
    const turn = turns.get(fields.deliveryId);
    const parent = turn?.context ?? context.active();
    if (name === "request") guarded(() => this.#request(fields, parent));
    context.with(parent, report);
    if (name === "turn.end" && turn) {
      turns.delete(fields.deliveryId);
      guarded(() => endTurn(turn, fields));
    }
  }

  inTurn(link: object, deliveryId: string, run: () => void): void {
    context.with(openTurns.get(link)?.get(deliveryId)?.context ?? context.active(), run);
  }

  #startTurn(fields: Fields): OpenTurn {
    const attributes = {
      "novu.agent.id": fields.agentId,
      "novu.conversation.id": fields.conversationId,
      "novu.delivery.id": fields.deliveryId,
      "novu.event": fields.event,
      "novu.attempt": fields.attempt,
    } as Attributes;
    const parent = parentOf(fields);
    const span = this.tracer.startSpan("novu.turn", { kind: SpanKind.CONSUMER, attributes }, parent);
    return { span, context: trace.setSpan(parent, span), measure: this.metrics.startTurn(fields) };
  }

  #request(fields: Fields, parent: Context): void {
    const attributes = Object.fromEntries(
      Object.entries(fields).filter(([name]) => name.includes(".")),
    ) as Attributes;
    const [startTime, durationMs] = [Number(fields.started) * 1000, Number(fields.durationMs)];
    const method = String(attributes["http.request.method"]);
    const span = this.tracer.startSpan(method, { kind: SpanKind.CLIENT, attributes, startTime }, parent);
    if ("error.type" in attributes) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(startTime + durationMs);
    this.metrics.request(durationMs, attributes);
  }
}

/** The request's span, which is the active one unless the turn came through the store. */
function parentOf({ traceparent, tracestate }: Fields): Context {
  const active = context.active();
  const [, traceId, spanId, flags] = /^00-(\w{32})-(\w{16})-(\w{2})$/.exec(String(traceparent)) ?? [];
  if (!traceId || !spanId || trace.getSpanContext(active)?.spanId === spanId) return active;
  const state = typeof tracestate === "string" ? { traceState: createTraceState(tracestate) } : {};
  return trace.setSpanContext(active, {
    traceId,
    spanId,
    traceFlags: Number(`0x${flags}`),
    isRemote: true,
    ...state,
  });
}

function endTurn({ span, measure }: OpenTurn, fields: Fields): void {
  measure(fields);
  span.setAttributes({ "novu.outcome": fields.outcome, "novu.attempt": fields.attempt } as Attributes);
  if ("err" in fields) {
    span.recordException(types.isNativeError(fields.err) ? fields.err : describe(fields.err));
    span.setStatus({ code: SpanStatusCode.ERROR });
  }
  span.end();
}

/** A sampler or a processor is the program's own code, and must not stop a link's steps. */
function guarded(run: () => unknown): void {
  try {
    run();
  } catch (thrown) {
    diag.error("novu-agents could not record a span or a metric", thrown);
  }
}
