// Runs the turns on the queue. Start as many as you need.

import { Worker } from "bullmq";
import { bridge, connect, QUEUE } from "./shared.mjs";

// After about this long, the jobs of a worker that died go to another.
const lockMs = Number(process.env.LOCK_MS ?? 30_000);
const connection = connect({ maxRetriesPerRequest: null });
const worker = new Worker(
  QUEUE,
  (job) => bridge.run(job.data, { finalAttempt: job.attemptsMade + 1 >= job.opts.attempts }),
  { connection, concurrency: 50, lockDuration: lockMs, stalledInterval: lockMs },
);
await worker.waitUntilReady();
console.log("Working");

process.once("SIGTERM", async () => {
  await worker.close();
  connection.disconnect();
});
