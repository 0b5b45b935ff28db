import Fastify from "fastify";
import { Bridge } from "novu-agents";
import { helpdesk } from "../helpdesk/agent.mjs";

const app = Fastify({ logger: { level: "warn" } });
const bridge = new Bridge({ agents: [helpdesk], logger: app.log });
app.register(bridge.fastify, { prefix: "/api/novu" });

await app.listen({ port: process.env.PORT ?? 4000, host: process.env.HOST ?? "127.0.0.1" });
console.log(`Listening on port ${app.server.address().port}`);
// This also waits for the turns that the bridge has accepted.
process.once("SIGTERM", () => app.close());
