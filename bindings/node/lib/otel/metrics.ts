import type { Attributes, Histogram, Meter, MeterProvider, UpDownCounter } from "@opentelemetry/api";
import type { Fields } from "../logs.js";

/** In seconds. These are the HTTP conventions' own. */
const REQUEST_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10];
/** A turn may last until its deadline, which is ten minutes by default. */
const TURN_BUCKETS = [...REQUEST_BUCKETS, 30, 60, 120, 300, 600];

interface Instruments {
  active: UpDownCounter;
  duration: Histogram;
  wait: Histogram;
  request: Histogram;
}

export class Metrics {
  #current: { provider: MeterProvider; instruments: Instruments } | undefined;

  constructor(
    private readonly scope: string,
    private readonly provider: () => MeterProvider,
  ) {}

  /** Gives what to call with the fields of the turn's end. */
  startTurn({ agentId }: Fields): (end: Fields) => void {
    const { active, duration, wait } = this.#instruments();
    const agent = { "novu.agent.id": String(agentId) };
    active.add(1, agent);
    return ({ event, outcome, durationMs, waitedMs }) => {
      const attributes = { ...agent, "novu.event": String(event), "novu.outcome": String(outcome) };
      active.add(-1, agent);
      duration.record(Number(durationMs) / 1000, attributes);
      wait.record(Number(waitedMs) / 1000, attributes);
    };
  }

  request(durationMs: number, ofSpan: Attributes): void {
    // These two have too many values for a metric.
    const { "url.full": _url, "http.request.resend_count": _resends, ...attributes } = ofSpan;
    this.#instruments().request.record(durationMs / 1000, attributes);
  }

  /** Unlike a tracer, a meter that was made before the SDK started would stay dead. */
  #instruments(): Instruments {
    const provider = this.provider();
    if (this.#current?.provider !== provider) {
      this.#current = { provider, instruments: instrumentsOf(provider.getMeter(this.scope)) };
    }
    return this.#current.instruments;
  }
}

function instrumentsOf(meter: Meter): Instruments {
  const seconds = (name: string, description: string, explicitBucketBoundaries: number[]): Histogram =>
    meter.createHistogram(name, { description, unit: "s", advice: { explicitBucketBoundaries } });
  return {
    active: meter.createUpDownCounter("novu.turn.active", {
      description: "Turns that are running.",
      unit: "{turn}",
    }),
    duration: seconds("novu.turn.duration", "How long turns ran.", TURN_BUCKETS),
    wait: seconds("novu.turn.wait", "How long deliveries waited for their turn.", TURN_BUCKETS),
    request: seconds("http.client.request.duration", "Duration of HTTP client requests.", REQUEST_BUCKETS),
  };
}
