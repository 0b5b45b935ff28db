import { agent, Bridge } from "novu-agents";

const helpdesk = agent("helpdesk", { onMessage: (ctx) => `You said ${ctx.message.text}` });

// `next build` loads this file too, perhaps with no secret key, so the first request makes the bridge.
let bridge;

// On Vercel, and on other platforms that support `after`, the bridge finds `waitUntil` by itself.
function handle(request) {
  bridge ??= new Bridge({ agents: [helpdesk] });
  return bridge.fetch(request);
}

export { handle as GET, handle as OPTIONS, handle as POST };
