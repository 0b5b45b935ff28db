// Calls to the emulator.

import { byId } from "./dom.mjs";

const refusal = byId("refusal", HTMLElement);
const REFUSAL_MILLISECONDS = 8000;
let refusalTimer = 0;
/** @type {Set<string>} */
const underWay = new Set();

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 */
export async function call(method, path, body, signal) {
  const response = await fetch(`/_playground/api/${path}`, {
    method,
    headers: { "content-type": "application/json", "x-playground": "1" },
    body: JSON.stringify(body),
    signal,
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(answer?.message ?? `the emulator answered ${response.status}`);
}

/** @param {string} text */
export function showRefusal(text) {
  refusal.textContent = text.charAt(0).toUpperCase() + text.slice(1);
  refusal.hidden = false;
  clearTimeout(refusalTimer);
  refusalTimer = setTimeout(() => {
    refusal.hidden = true;
  }, REFUSAL_MILLISECONDS);
}

/**
 * Gives the answer, or shows why there is none and gives null. A copy of one that is under way does nothing.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export async function command(method, path, body) {
  const name = JSON.stringify([method, path, body]);
  if (underWay.has(name)) return null;
  underWay.add(name);
  refusal.hidden = true;
  try {
    return await call(method, path, body);
  } catch (error) {
    const isRefused = error instanceof Error && !(error instanceof TypeError);
    showRefusal(isRefused ? error.message : "the emulator does not answer");
    return null;
  } finally {
    underWay.delete(name);
  }
}
