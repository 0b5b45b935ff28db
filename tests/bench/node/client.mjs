// The Node contenders. Each imports only its own library, because start-up is measured too.

import { once } from "node:events";

const [library, work] = process.argv.slice(2);
const [count, inFlight] = process.argv.slice(4).map(Number);
const { NOVU_API_URL: url, NOVU_SECRET_KEY: key, NOVU_BENCH_REQUEST = "{}" } = process.env;
const request = JSON.parse(NOVU_BENCH_REQUEST);

async function pause(line) {
  console.log(line);
  await once(process.stdin, "data");
}

async function sender() {
  if (library === "@novu/api") {
    const { Novu } = await import("@novu/api");
    const novu = new Novu({ secretKey: key, serverURL: url });
    return () => novu.agents.sendReply(request, "helpdesk");
  }
  if (library === "undici") {
    const { Pool } = await import("undici");
    const pool = new Pool(url);
    const headers = { authorization: `ApiKey ${key}`, "content-type": "application/json" };
    const post = () =>
      pool.request({
        method: "POST",
        path: "/v1/agents/helpdesk/reply",
        headers,
        body: JSON.stringify(request),
      });
    return async () => (await post()).body.json();
  }
  const { Client } = await import("novu-agents");
  const client = new Client();
  return () => client.sendReply("helpdesk", request);
}

async function replies() {
  const send = await sender();
  const share = async (_, first) => {
    for (let index = first; index < count; index += inFlight) await send();
  };
  for (const line of ["ready", "done"]) {
    await Promise.all(Array.from({ length: inFlight }, share));
    await pause(line);
  }
}

async function file() {
  const { OutgoingFile } = await import("novu-agents");
  const [send, data] = [await sender(), Buffer.alloc(5 * 1024 * 1024, "parcel")];
  await send();
  await pause("ready");
  request.reply.files = [OutgoingFile.fromBytes("report.bin", data)];
  await send();
  await pause("done");
}

async function bridgeHandler() {
  if (library === "@novu/framework") {
    const { default: express } = await import("express");
    const { agent, Client, serve } = await import("@novu/framework/express");
    const echo = agent("helpdesk", { onMessage: async (message) => `You said: ${message.text}` });
    const client = new Client({ secretKey: key, strictAuthentication: true });
    return express().use(express.json(), serve({ agents: [echo], client }));
  }
  const { agent, Bridge } = await import("novu-agents");
  const echo = agent("helpdesk", { onMessage: async (ctx) => `You said: ${ctx.message.text}` });
  return new Bridge({ agents: [echo] }).nodeHandler;
}

async function bridge() {
  const { createServer } = await import("node:http");
  const server = createServer(await bridgeHandler());
  await once(server.listen(0, "127.0.0.1"), "listening");
  console.log(`http://127.0.0.1:${server.address().port}`);
}

await { replies, start: replies, file, bridge }[work]();
