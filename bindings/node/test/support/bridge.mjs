import { createHmac, randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";

/** Serves on a free loopback port until the test ends, and returns the URL. */
export async function listen(t, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** The payload for a new message in the emulator's conversation. */
export function delivery(novu, text, more) {
  return {
    version: 1,
    timestamp: "2026-01-01T00:00:00.000Z",
    deliveryId: randomUUID(),
    event: "onMessage",
    agentId: novu.agentId,
    eventsUrl: `${novu.url}/v1/agents/events/ingest`,
    ...novu.address,
    platform: "slack",
    message: { text },
    ...more,
  };
}

/** A request as Novu signs it. */
export function signed({ secretKey, url: origin }, payload, url = origin, stamp = Date.now()) {
  const body = JSON.stringify(payload);
  const hash = createHmac("sha256", secretKey).update(`${stamp}.${body}`).digest("hex");
  const headers = { "content-type": "application/json", "novu-signature": `t=${stamp},v1=${hash}` };
  return new Request(url, { method: "POST", headers, body });
}

/** A logger whose `logged` waits for a line, and takes it. */
export function recordingLogger() {
  const [lines, changes] = [[], new EventEmitter()];
  const at = (level) => (line) => changes.emit("line", lines.push({ level, line }));
  async function logged(level, pattern) {
    for (;;) {
      const index = lines.findIndex((entry) => entry.level === level && pattern.test(entry.line));
      if (index >= 0) return lines.splice(index, 1)[0].line;
      await once(changes, "line", { signal: AbortSignal.timeout(30_000) });
    }
  }
  return { error: at("error"), warn: at("warn"), info: at("info"), logged };
}

/** Replaces each generated message and request id by its number, as the shared cases write them. */
export function numbered(events) {
  const ids = { msg: [], hr: [] };
  const number = (kind, id) => `{{${kind}:${ids[kind].indexOf(id) + 1 || ids[kind].push(id)}}}`;
  const posted = events.filter(({ type }) => type === "message").map(({ messageId }) => messageId);
  return JSON.parse(JSON.stringify(events), (key, value) => {
    if (key === "messageId" && posted.includes(value)) return number("msg", value);
    return key === "requestId" && /^hr_[\da-f-]{36}$/.test(value) ? number("hr", value) : value;
  });
}

/** The events of recorded ingest requests, however they were batched. */
export const eventsOf = (requests) => requests.flatMap(({ body }) => body.events.map(({ event }) => event));
