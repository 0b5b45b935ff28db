// It reads NOVU_SECRET_KEY and NOVU_API_URL. In a container, set HOST to 0.0.0.0.

import { createServer } from "node:http";
import { Bridge } from "novu-agents";
import { createAgent } from "./agent.js";

const { HOST = "127.0.0.1", PORT = "4000", NOVU_AGENTS_STORE = "sqlite:agent.db" } = process.env;

// On SIGTERM, running turns get 20 seconds. The next process takes over any that are left.
const bridge = new Bridge({ agents: [createAgent()], store: NOVU_AGENTS_STORE, shutdownTimeoutMs: 20_000 });
await bridge.start();

createServer(bridge.nodeHandler).listen(Number(PORT), HOST, () => {
  console.log(`Listening on http://${HOST}:${PORT}/api/novu`);
});
