// `novu-agents/otel`.

import { type MeterProvider, metrics, type TracerProvider, trace } from "@opentelemetry/api";
import { call } from "./addon.js";
import { readOptions } from "./options.js";
import { Metrics } from "./otel/metrics.js";
import { Spans } from "./otel/spans.js";
import { observing } from "./records.js";

/** The options of `instrument`. */
export interface InstrumentOptions {
  /** Makes the spans. The default is the global one. */
  tracerProvider?: TracerProvider | undefined;
  /** Makes the metrics. The default is the global one. */
  meterProvider?: MeterProvider | undefined;
}

const SCOPE = "novu-agents";

/**
 * From now on, each turn has a span under its request's, with a child for each request to Novu, and both are
 * measured. It covers every client and bridge of this thread. A second call replaces the first one's options.
 */
export function instrument(options: InstrumentOptions = {}): void {
  const { tracerProvider, meterProvider } = readOptions(options, {
    tracerProvider: "an object",
    meterProvider: "an object",
  });
  const measured = new Metrics(SCOPE, () => meterProvider ?? metrics.getMeterProvider());
  call((core) => core.logAlso(true));
  observing.observer = new Spans((tracerProvider ?? trace).getTracer(SCOPE), measured);
}
