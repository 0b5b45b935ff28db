// One route for an agent and for the workflows of `@novu/framework`.

import { workflow } from "@novu/framework";
import { serve } from "@novu/framework/remix";
import express from "express";
import { Bridge } from "novu-agents";
import { helpdesk } from "../helpdesk/agent.mjs";

const refundIssued = workflow(
  "refund-issued",
  async ({ step, payload }) => {
    await step.inApp("notice", () => ({ body: `Order ${payload.order} is refunded.` }));
  },
  { payloadSchema: { type: "object", properties: { order: { type: "string" } } } },
);

// The adapter for Remix takes a plain `Request`, and needs nothing of Remix.
const workflows = serve({ workflows: [refundIssued] });
const bridge = new Bridge({ agents: [helpdesk], fallback: (request) => workflows({ request }) });

const app = express().use("/api/novu", bridge.nodeHandler);
const server = app.listen(process.env.PORT ?? 4000, process.env.HOST ?? "127.0.0.1", () => {
  console.log(`Listening on port ${server.address().port}`);
});
process.once("SIGTERM", () => server.close());
