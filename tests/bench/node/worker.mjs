// The Node bridge of the soak test. It notes each message whose turn failed in the file SOAK_REPORTS.

import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { agent, Bridge, SUPPRESS } from "novu-agents";

const helpdesk = agent("helpdesk", {
  async onMessage(ctx) {
    if (ctx.message.text.startsWith("Slow")) await setTimeout(500_000);
    ctx.trigger("charge", { payload: { text: ctx.message.text } });
    return `You said: ${ctx.message.text}`;
  },
  onError(_, ctx) {
    appendFileSync(process.env.SOAK_REPORTS, `${ctx.message.text}\n`);
    return SUPPRESS;
  },
});

const bridge = new Bridge({ agents: [helpdesk], shutdownTimeoutMs: 2000 });
const server = createServer(bridge.nodeHandler);
await once(server.listen(0, "127.0.0.1"), "listening");
console.log(`http://127.0.0.1:${server.address().port}`);
