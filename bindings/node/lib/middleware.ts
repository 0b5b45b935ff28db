import type { Answer } from "./answer.js";
import { configError } from "./errors.js";
import type { Context } from "./generated/api/context.js";
import { Lazy } from "./lazy.js";

/**
 * Runs around each handler but `onError`. `next` runs any later middleware and the handler, and sends its
 * answer; it rejects if any of that fails. What a middleware returns is posted too, so it may answer without
 * calling `next`.
 */
export type Middleware = (ctx: Context, next: () => Promise<void>) => Answer | PromiseLike<Answer>;

export function checkMiddleware(given: unknown): Middleware {
  if (typeof given === "function") return given as Middleware;
  throw configError("A middleware must be a function, as in `async (ctx, next) => { await next(); }`.");
}

/** Calls a middleware, and gives what it returned. */
export async function around(
  middleware: Middleware,
  ctx: Context,
  inner: () => Promise<void>,
): Promise<Answer> {
  let given: Lazy<void> | undefined;
  const next = (): Promise<void> => {
    if (given) throw configError("A middleware called `next` twice. A turn's handler runs once.");
    const running = inner();
    running.catch(ignore);
    given = new Lazy(() => running);
    return given;
  };
  const answer = await middleware(ctx, next);
  // Calling `next()` and returning, as one does in Express, must not end the turn under its handler.
  if (given && !given.isAwaited) await given;
  return answer;
}

const ignore = (): void => {};
