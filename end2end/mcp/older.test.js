// Real servers from before today's transport and revisions.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { connectServer, createAgent } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { startEverythingOverSse } from "../support/everything.js";
import { newFolder } from "../support/folder.js";
import { startProcess } from "../support/process.js";
import { connectTypeScript1 } from "./support/clients.js";

const PYTHON = join(import.meta.dirname, "../../target/old-python/bin/python");
const SERVER = ["-B", "-W", "ignore", join(import.meta.dirname, "old-python/server.py")];

test("older servers work through Bawwab", async (t) => {
  const file = join(await newFolder(t), "stdio-servers.json");
  await writeFile(file, JSON.stringify({ sums: { command: PYTHON, args: [...SERVER, "stdio"] } }));
  const { url, admin } = await startBawwab(t, ["--stdio-servers", file]);
  const { token } = await createAgent(admin, { grants: ["*"] });
  // Only once its tools are there, or a notice of them could reach a client that has closed.
  /** @type {(t: import("node:test").TestContext) => Promise<import("./support/clients.js").Agent>} */
  const connect = (t) => connectTypeScript1(t, `${url}/mcp`, token);

  for (const [slug, path] of [["stdio"], ["sse", "/sse"], ["stateless", "/mcp/"]]) {
    await t.test(`Python's SDK 1.9, over ${slug}`, async (t) => {
      const server = path ? await startProcess(t, PYTHON, [...SERVER, slug], {}) : undefined;
      const endpoint = server ? `${await server.printed("Bound to")}${path}` : "sums";
      const transport = server ? "http" : "stdio";
      await connectServer(admin, { slug, transport, endpoint, otherwise: "read" });
      const agent = await connect(t);
      const { result } = await agent.call({ name: `${slug}__add`, arguments: { a: 2, b: 3 } });
      assert.equal(result.content[0].text, "5");
    });
  }

  await t.test("the reference server over HTTP+SSE, with calls side by side", async (t) => {
    const endpoint = await startEverythingOverSse(t);
    await connectServer(admin, { slug: "all", endpoint, otherwise: "read" });
    const agent = await connect(t);
    const [slow, quick] = await Promise.all([
      agent.call({
        name: "all__trigger-long-running-operation",
        arguments: { duration: 1, steps: 2 },
      }),
      agent.call({ name: "all__echo", arguments: { message: "مرحبا" } }),
    ]);
    assert.match(slow.result.content[0].text, /completed/);
    assert.equal(slow.progress[0], 1);
    assert.equal(quick.result.content[0].text, "Echo: مرحبا");
  });
});
