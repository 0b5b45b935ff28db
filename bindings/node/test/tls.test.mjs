import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { node, temporaryFolder } from "./support/fixtures.mjs";

const folder = temporaryFolder();
// Some builds of OpenSSL have no configuration of their own.
writeFileSync(join(folder, "openssl.cnf"), "[req]\ndistinguished_name = req\n");
function issue(name, ...more) {
  const key = ["-newkey", "rsa:2048", "-nodes", "-keyout", `${name}.key`];
  const args = ["req", "-x509", ...key, "-days", "2", "-subj", `/CN=${name}`, "-out", `${name}.pem`, ...more];
  execFileSync("openssl", [...args, "-config", "openssl.cnf"], { cwd: folder, stdio: "pipe" });
}
issue("ca", "-addext", "basicConstraints=critical,CA:TRUE");
const extensions = [
  "subjectAltName=IP:127.0.0.1",
  "basicConstraints=CA:FALSE",
  "extendedKeyUsage=serverAuth",
];
issue("server", "-CA", "ca.pem", "-CAkey", "ca.key", ...extensions.flatMap((text) => ["-addext", text]));
const caFile = join(folder, "ca.pem");

async function portOf(server) {
  after(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

const [key, cert] = ["server.key", "server.pem"].map((name) => readFileSync(join(folder, name)));
const port = await portOf(createServer({ key, cert }, (_, res) => res.end('"secure"')));

/** The addon reads the process's real environment, so each case gets a process. */
async function request(options, env) {
  const all = { apiUrl: `https://127.0.0.1:${port}`, secretKey: "key", maxRetries: 0, ...options };
  const code = `new (require("novu-agents").Client)(${JSON.stringify(all)})
    .rawRequest("GET", "/v1/agents").then(console.log, (error) => console.log(error.kind, error.message));`;
  return (await node(["--eval", code], { env: { ...env } })).stdout.trim();
}

test("a test CA is refused by default, and trusted by variable and by option", async () => {
  assert.match(await request(), /^connection .*certificate/is);
  // Windows and macOS ask their own stores.
  if (process.platform === "linux") assert.equal(await request({}, { SSL_CERT_FILE: caFile }), "secure");
  assert.equal(await request({ caFile }), "secure");
});

test("TLS goes through the proxy that HTTPS_PROXY names", async () => {
  const tunnels = [];
  const proxy = createProxy().on("connect", (req, socket) => {
    tunnels.push(req.url);
    const upstream = connect(port, "127.0.0.1").on("error", () => socket.destroy());
    socket.on("error", () => upstream.destroy()).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(upstream).pipe(socket);
  });
  assert.equal(
    await request({ caFile }, { HTTPS_PROXY: `http://127.0.0.1:${await portOf(proxy)}` }),
    "secure",
  );
  assert.deepEqual(tunnels, [`127.0.0.1:${port}`]);
});
