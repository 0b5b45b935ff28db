// Serves the helpdesk agent. It reads NOVU_SECRET_KEY, HOST and PORT.

import { createServer } from "node:http";
import { Bridge } from "novu-agents";
import { helpdesk } from "./agent.mjs";

const bridge = new Bridge({ agents: [helpdesk] });
const server = createServer(bridge.nodeHandler);
server.listen(process.env.PORT ?? 4000, process.env.HOST ?? "127.0.0.1", () => {
  console.log(`Listening on port ${server.address().port}`);
});

// The process ends once the turns that it has accepted are over.
process.once("SIGTERM", () => server.close());
