// Hosts that freeze a process once it has answered, and how to ask them not to.

export type WaitUntil = (turn: Promise<void>) => unknown;

/** Where Next.js's platforms, and Vercel for any framework, offer the current request's `waitUntil`. */
const REQUEST_CONTEXTS = [Symbol.for("@next/request-context"), Symbol.for("@vercel/request-context")];

/** By a variable that each sets. */
const HOSTS = {
  VERCEL: "Vercel",
  AWS_LAMBDA_FUNCTION_NAME: "AWS Lambda",
  FUNCTION_TARGET: "Cloud Run functions",
  FUNCTIONS_WORKER_RUNTIME: "Azure Functions",
};

/** @param given What the host passed beside the request, such as the execution context from Hono's `mount`. */
export function findWaitUntil(given: readonly unknown[]): WaitUntil | undefined {
  for (const context of given) {
    const found = waitUntilOf(context);
    if (found) return found;
  }
  for (const key of REQUEST_CONTEXTS) {
    const found = waitUntilOf((globalThis as Record<symbol, { get?(): unknown }>)[key]?.get?.());
    if (found) return found;
  }
  return undefined;
}

function waitUntilOf(context: unknown): WaitUntil | undefined {
  const waitUntil = (context as { waitUntil?: unknown } | undefined)?.waitUntil;
  return typeof waitUntil === "function" ? waitUntil.bind(context) : undefined;
}

/** What to tell a bridge that has no way to stay awake, if this host is known to need one. */
export function freezeWarning(): string | undefined {
  const [, host] = Object.entries(HOSTS).find(([variable]) => process.env[variable]) ?? [];
  if (!host) return undefined;
  const fix = host === "AWS Lambda" ? "Export `bridge.lambdaHandler`" : "Give the bridge a `waitUntil`";
  return (
    `${host} may freeze this process once it has answered, and the turn's reply would be lost. ` +
    `${fix}, or set \`finishBeforeResponse: true\``
  );
}
