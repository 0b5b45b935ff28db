import express from "express";
import { Bridge } from "novu-agents";
import { helpdesk } from "../helpdesk/agent.mjs";

const bridge = new Bridge({ agents: [helpdesk] });
const app = express();
// The bridge checks the signature of the raw body, so it comes before any parser.
app.use("/api/novu", bridge.nodeHandler);
app.use(express.json());

const server = app.listen(process.env.PORT ?? 4000, process.env.HOST ?? "127.0.0.1", () => {
  console.log(`Listening on port ${server.address().port}`);
});
process.once("SIGTERM", () => server.close());
