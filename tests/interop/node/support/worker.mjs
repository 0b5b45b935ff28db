// A bridge in a process of its own. Its arguments are an adapter's name, a store and the model's responses.

import { createServer } from "node:http";
import { agent, Bridge } from "../../../../bindings/node/dist/index.mjs";
import { Script } from "./script.mjs";

const [name, store, responses] = process.argv.slice(2);
const adapter = await import(`./${name}.mjs`);
const script = new Script(JSON.parse(responses));
const bridge = new Bridge({ store, agents: [agent("helpdesk", { onRun: adapter.onRun(script) })] });
const server = createServer(bridge.nodeHandler);
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));

process.on("SIGTERM", async () => {
  await bridge.close();
  console.log(
    JSON.stringify({ ran: script.ran, seen: script.asked.map(({ input }) => adapter.read(input).text) }),
  );
  server.close().closeAllConnections();
});
