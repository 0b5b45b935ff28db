// What the web process and the workers have in common. It reads NOVU_SECRET_KEY and REDIS_URL.

import { Redis } from "ioredis";
import { Bridge } from "novu-agents";
import { helpdesk } from "../helpdesk/agent.mjs";

export const QUEUE = "novu-deliveries";
export const bridge = new Bridge({ agents: [helpdesk] });
export const connect = (options) => new Redis(process.env.REDIS_URL ?? "redis://127.0.0.1:6379", options);
