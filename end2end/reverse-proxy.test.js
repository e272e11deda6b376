// deploy/nginx.conf in the real nginx, with only its addresses and certificate changed.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { approve, connectServer, createAgent } from "./support/admin.js";
import { startBawwab } from "./support/bawwab.js";
import { issueCertificate } from "./support/certificate.js";
import { connectForge } from "./support/forge.js";
import { defer, until } from "./support/lifetime.js";
import { runNginx } from "./support/nginx.js";
import { HOST, newPlace } from "./support/place.js";
import { bearer } from "./support/rest.js";
import { startShop } from "./support/shop.js";

/** @import { IncomingMessage } from "node:http" */
/** @import { TestContext } from "node:test" */

const EXAMPLE = await readFile(new URL("../deploy/nginx.conf", import.meta.url), "utf8");

test("behind nginx, a stream's events pass at once", async (t) => {
  const { admin, send } = await startBehindNginx(t);
  await connectServer(admin, { slug: "shop", ...(await startShop(t)) });
  const { id, token } = await createAgent(admin, { grants: [] });
  let events = "";
  const stream = await send(token, "/mcp");
  stream.on("data", (chunk) => (events += chunk));
  defer(t, () => stream.destroy());

  await admin.post("/v1/tool-grants", { agent_id: id, tool_pattern: "shop.*", effect: "allow" });
  await until("the notice", () => events.includes("notifications/tools/list_changed"));
});

test("behind nginx, a held call waits for its decision", async (t) => {
  const { admin, send } = await startBehindNginx(t);
  await connectServer(admin, { slug: "shop", ...(await startShop(t)) });
  const { token } = await createAgent(admin, { grants: ["shop.*"], hold_seconds: 600 });
  const answer = send(token, "/v1/tool-calls", { tool: "shop.refund" });

  const { id } = await until("the call", async () => (await admin.list("/v1/approvals"))[0]);
  await approve(admin, { id });
  assert.deepEqual(await json(await answer), { content: [{ type: "text", text: "Did refund." }] });
});

test("behind nginx, git pushes more than any other body may hold", async (t) => {
  const { admin, url, certificate } = await startBehindNginx(t);
  const { git, remoteAt } = await connectForge(t, admin, { files: 2, bytes: 8_000_000 });
  await git(`-C work -c http.sslCAInfo=${certificate} push ${remoteAt(url)} agent/x`);
  const pushed = await git("-C host/acme/web.git rev-parse agent/x");
  assert.equal(pushed, await git("-C work rev-parse agent/x"));
});

/** @param {TestContext} t */
async function startBehindNginx(t) {
  const place = await newPlace(t);
  const url = `https://${HOST}:${place.port}`;
  const bawwab = await startBawwab(t, ["--public-url", url]);
  const certificate = await issueCertificate(place.folder);
  const ca = await readFile(certificate);

  let config = EXAMPLE;
  for (const [theirs, ours] of [
    ["listen 443", `listen ${HOST}:${place.port}`],
    ["127.0.0.1:8080", new URL(bawwab.url).host],
    ["/etc/ssl/bawwab", place.folder],
  ]) {
    assert.ok(config.includes(theirs), `The example no longer has "${theirs}".`);
    config = config.replaceAll(theirs, ours);
  }
  await runNginx(t, place, 1, config);

  /** @type {(token: string, path: string, body?: object) => Promise<IncomingMessage>} */
  const send = async (token, path, body) => {
    const headers = { ...bearer(token), accept: "text/event-stream" };
    const sent = request(url + path, { method: body ? "POST" : "GET", headers, ca, agent: false });
    const [response] = await once(sent.end(JSON.stringify(body)), "response");
    assert.equal(response.statusCode, 200);
    return response;
  };
  return { admin: bawwab.admin, url, certificate, send };
}
