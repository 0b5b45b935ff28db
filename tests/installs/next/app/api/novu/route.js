import { after } from "next/server";
import { agent, Bridge } from "novu-agents";

const helpdesk = agent("helpdesk", { onMessage: (ctx) => `You said ${ctx.message.text}` });
const bridge = new Bridge({ agents: [helpdesk], waitUntil: after });

export const GET = bridge.fetch;
export const POST = bridge.fetch;
export const OPTIONS = bridge.fetch;
