import type { CoreClient } from "./addon-types.js";
import { Client } from "./client.js";
import { connect } from "./connect.js";
import { configError } from "./errors.js";
import { BRIDGE_OPTIONS, type BridgeOptions } from "./generated/api/bridge-options.js";
import { CLIENT_OPTIONS } from "./generated/api/options.js";
import { readOptions } from "./options.js";

/** Checks a bridge's options and fills in their defaults, and gives what makes its client. */
export function readBridgeOptions(given: BridgeOptions): [Partial<BridgeOptions>, () => CoreClient] {
  const options = readOptions(given, BRIDGE_OPTIONS);
  // In a worker, under Jest or from Bun's `.env`, these are in a copy that the core cannot see.
  const { NOVU_AGENTS_STORE: store, NOVU_PREVIOUS_SECRET_KEYS: keys } = process.env;
  options.store ??= store?.trim() || undefined;
  options.previousSecretKeys ??= keys?.split(",").filter((key) => key.trim());
  if (!options.client) return [options, () => connect(options)];

  const parts = Client.partsOf(options.client);
  if (!parts) throw configError("The option `client` must be a `Client` of this package.");
  const beside = Object.keys(options).find((name) => name !== "logger" && name in CLIENT_OPTIONS);
  if (beside) {
    throw configError(`A bridge that is given a \`client\` takes no \`${beside}\`. Give that to the client.`);
  }
  options.logger ??= parts.logger;
  return [options, () => parts.core];
}
