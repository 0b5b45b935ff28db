// Reads the core's log records, of which `turn.start`, `request` and `turn.end` also make reports and spans.

import type { CoreRecord } from "./addon-types.js";
import { fromAddon } from "./errors.js";
import type { Fields } from "./logs.js";
import type { TurnReport } from "./report.js";

/** What `novu-agents/otel` does. A link is known here only by its identity. */
export interface Observer {
  /** The W3C context of the active span, if there is one. */
  trace(): [parent: string, state: string | undefined] | undefined;
  /** Takes a record, and calls `report` in the context of its turn. */
  record(link: object, name: string, fields: Fields, report: () => void): void;
  /** Calls a handler in the context of its turn. */
  inTurn(link: object, deliveryId: string, run: () => void): void;
}

export const observing: { observer: Observer | undefined } = { observer: undefined };

/** A record's fields in JavaScript's names and units, with its exception as `err`. */
export function fieldsOf(record: CoreRecord, exceptions: ReadonlyMap<number, unknown> | undefined): Fields {
  const fields: Fields = {};
  for (const [name, value] of Object.entries(JSON.parse(record.fields))) {
    if (name === "waited" || name === "duration") fields[`${name}Ms`] = (value as number) * 1000;
    // A name with a dot is OpenTelemetry's.
    else fields[name.includes(".") ? name : name.replace(/_(.)/g, (_, next) => next.toUpperCase())] = value;
  }
  if (record.failure) fields.err = fromAddon({ message: record.failure }, exceptions);
  return fields;
}

export function reportOf({ err, ...others }: Fields): TurnReport {
  return { ...others, error: err } as TurnReport;
}
