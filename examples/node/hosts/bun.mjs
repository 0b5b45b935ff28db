import { Bridge } from "novu-agents";
import { helpdesk } from "../helpdesk/agent.mjs";

const bridge = new Bridge({ agents: [helpdesk] });
const server = Bun.serve({
  port: process.env.PORT ?? 4000,
  hostname: process.env.HOST ?? "127.0.0.1",
  routes: { "/api/novu": bridge.fetch },
});
console.log(`Listening on port ${server.port}`);
process.once("SIGTERM", () => server.stop());
