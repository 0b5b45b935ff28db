// Follows the emulator. Each request waits for a change, and brings only the items that the page lacks.

import { call, command } from "./api.mjs";

/** @import { View } from "./types.mjs" */

const RETRY_MILLISECONDS = 1000;

/** @type {{conversation: string | null, tab: string, ends: Record<string, string>}} */
const wish = { conversation: location.hash.slice(1) || null, tab: "traffic", ends: {} };
/** @type {Map<string, unknown>} */
let known = new Map();
/** @type {string | null} */
let version = null;
let request = new AbortController();

export function askAnew() {
  version = null;
  request.abort();
}

/** @param {string} id */
export function openConversation(id) {
  wish.conversation = id;
  delete wish.ends.messages;
  showTab(wish.tab);
}

/** @param {string} tab */
export function showTab(tab) {
  wish.tab = tab;
  showUpTo("entries", null);
}

/**
 * @param {string} list
 * @param {string | null} key The last item to show, or null to follow the newest.
 */
export function showUpTo(list, key) {
  if (key === null) delete wish.ends[list];
  else wish.ends[list] = key;
  askAnew();
}

export function openId() {
  return wish.conversation;
}

/**
 * Acts as a conversation's user.
 * @param {Record<string, unknown>} action
 * @param {{id?: string | null}} place The conversation; by default the open one.
 */
export function act(action, { id = openId() } = {}) {
  return command("POST", `conversations/${id}/actions`, action);
}

export function resolveConversation() {
  return command("POST", `conversations/${wish.conversation}/resolve`);
}

/** @returns {Promise<View>} */
async function nextView() {
  request = new AbortController();
  const { signal } = request;
  const answer = await call("POST", "view", { ...wish, version, known: [...known.keys()] }, signal);
  signal.throwIfAborted();
  const kept = new Map();
  const item = (/** @type {string} */ name) =>
    kept.set(name, known.get(name) ?? answer.fresh[name]).get(name);
  const view = Object.fromEntries([
    ...Object.entries(answer.parts).map(([part, name]) => [part, item(name)]),
    ...Object.entries(answer.lists).map(([list, page]) => [list, { ...page, items: page.names.map(item) }]),
  ]);
  [known, version] = [kept, answer.version];
  wish.conversation = view.conversation?.id ?? null;
  const hash = `#${wish.conversation ?? ""}`;
  if (location.hash !== hash) history.replaceState(null, "", hash);
  return view;
}

/**
 * @param {(view: View) => void} draw
 * @param {() => void} drawOffline
 */
export async function follow(draw, drawOffline) {
  addEventListener("hashchange", () => openConversation(location.hash.slice(1)));
  for (;;) {
    // A browser allows six connections to a host, so a hidden tab gives its own up.
    while (document.hidden) {
      await new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));
    }
    const view = await nextView().catch(() => null);
    if (view) {
      // A view that cannot be drawn is reported, and must not end the following.
      await Promise.resolve(view).then(draw).catch(reportError);
    } else if (!request.signal.aborted) {
      version = null;
      drawOffline();
      await new Promise((done) => setTimeout(done, RETRY_MILLISECONDS));
    }
  }
}
