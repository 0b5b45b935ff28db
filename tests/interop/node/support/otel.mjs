// The real OpenTelemetry SDK, exporting to memory.

import { EventEmitter, once } from "node:events";
import { metrics } from "@opentelemetry/api";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

export function startSdk() {
  const [exporter, reader, ends] = [new InMemorySpanExporter(), new Reader(), new EventEmitter()];
  const signal = { onStart() {}, onEnd: () => ends.emit("end"), async forceFlush() {}, async shutdown() {} };
  const processor = new SimpleSpanProcessor(exporter);
  new NodeTracerProvider({ spanProcessors: [processor, signal] }).register();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  return {
    forget: () => exporter.reset(),
    /** All the spans that have ended, once this many turns have. */
    async spans(turns) {
      for (;;) {
        const ended = once(ends, "end");
        await processor.forceFlush();
        const all = exporter.getFinishedSpans();
        if (all.filter(({ name }) => name === "novu.turn").length >= turns) return all;
        await ended;
      }
    },
    /** The data points of each of our metrics, by its name. */
    async metrics() {
      const { scopeMetrics } = (await reader.collect()).resourceMetrics;
      const ours = scopeMetrics.find(({ scope }) => scope.name === "novu-agents").metrics;
      return Object.fromEntries(ours.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]));
    },
  };
}

export const childrenOf = (parent, spans) =>
  spans.filter((span) => span.parentSpanContext?.spanId === parent.spanContext().spanId);
