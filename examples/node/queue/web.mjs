// Verifies each delivery and puts it on the queue. It runs no handler.

import { createServer } from "node:http";
import { Queue } from "bullmq";
import { bridge, connect, QUEUE } from "./shared.mjs";

// While Redis is away, fail at once, so that Novu tries again.
const connection = connect({ enableOfflineQueue: false });
const queue = new Queue(QUEUE, {
  connection,
  defaultJobOptions: {
    attempts: 3,
    backoff: { type: "exponential", delay: 1000 },
    // A job that is kept for a while turns away a repeat of its delivery.
    removeOnComplete: { age: 3600 },
    removeOnFail: { age: 86400 },
  },
});
await queue.waitUntilReady();

const server = createServer(async (req, res) => {
  try {
    const { response, delivery } = await bridge.accept(req);
    if (delivery) await queue.add("turn", delivery, { jobId: delivery.id });
    res.writeHead(response.status, response.headers).end(response.body);
  } catch (error) {
    console.error(error);
    res.writeHead(503).end();
  }
});
server.listen(process.env.PORT ?? 4000, process.env.HOST ?? "127.0.0.1", () => {
  console.log(`Listening on port ${server.address().port}`);
});

process.once("SIGTERM", () => server.close(() => connection.disconnect()));
