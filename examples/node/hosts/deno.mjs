// It needs --allow-net, --allow-env, --allow-read and --allow-ffi.

import process from "node:process";
import { Bridge } from "novu-agents";
import { helpdesk } from "../helpdesk/agent.mjs";

const bridge = new Bridge({ agents: [helpdesk] });
const address = { port: Number(process.env.PORT ?? 4000), hostname: process.env.HOST ?? "127.0.0.1" };
const onListen = ({ port }) => console.log(`Listening on port ${port}`);
const server = Deno.serve({ ...address, onListen }, bridge.fetch);
// Without this, Deno would end at once, and the users of open turns would not be told.
Deno.addSignalListener("SIGTERM", () => server.shutdown());
