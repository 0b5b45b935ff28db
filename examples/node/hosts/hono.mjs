import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { Bridge } from "novu-agents";
import { helpdesk } from "../helpdesk/agent.mjs";

const bridge = new Bridge({ agents: [helpdesk] });
const app = new Hono();
// `mount` passes the host's execution context on, and the bridge uses its `waitUntil` if there is one.
app.mount("/api/novu", bridge.fetch);

const address = { port: process.env.PORT ?? 4000, hostname: process.env.HOST ?? "127.0.0.1" };
const server = serve({ fetch: app.fetch, ...address }, ({ port }) =>
  console.log(`Listening on port ${port}`),
);
process.once("SIGTERM", () => server.close());
