import { call } from "./addon.js";
import type { CoreClient, TokenAnswer } from "./addon-types.js";
import type { ClientOptions } from "./generated/api/options.js";
import { forCore } from "./options.js";

/** Makes the core's client of options whose names and types are checked. */
export function connect({ ...options }: ClientOptions): CoreClient {
  // In a worker or under Jest, `process.env` is a copy that the core cannot see.
  options.secretKey ??= process.env.NOVU_SECRET_KEY?.trim() || undefined;
  options.environmentId ??= process.env.NOVU_ENVIRONMENT_ID?.trim() || undefined;
  if (options.region === undefined) options.apiUrl ??= process.env.NOVU_API_URL?.trim() || undefined;
  const { bearerToken } = options;
  const provider = typeof bearerToken === "function" ? () => askFor(bearerToken) : undefined;
  return call((core) => new core.Client(forCore(options), `node/${process.versions.node}`, provider));
}

async function askFor(provider: () => unknown): Promise<TokenAnswer> {
  try {
    const token = await provider();
    if (typeof token === "string") return [true, token];
    return [false, `it returned ${token === null ? "null" : typeof token}, and not a string`];
  } catch (thrown) {
    const message = (thrown as Error | undefined)?.message ?? thrown;
    return [false, typeof message === "string" ? message : "it threw something other than an error"];
  }
}
