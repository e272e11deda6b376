// The sample of work that `make optimised` has the compiler favour. What it leaves out is built
// small, and so runs a little slower.

import assert from "node:assert/strict";
import { test } from "node:test";
import { everyList } from "./bench/support/lists.js";
import { headers, post } from "./bench/support/load.js";
import { connectPerson } from "./bench/support/person.js";
import { connectServer, createAgent } from "./support/admin.js";
import { readDemo, serve } from "./support/bawwab.js";
import { acceptWithoutBrowser } from "./support/console.js";
import { startMock } from "./support/mock.js";
import { everyPage, thingsOfDemo } from "./support/pages.js";
import { newStore } from "./support/store.js";

/** @import { TestContext } from "node:test" */
/** @import { Target } from "./bench/support/load.js" */

const CROWD = 24;
const inputSchema = {
  type: "object",
  properties: { customer: { type: "string" }, rows: { type: "integer", minimum: 0 } },
  required: ["customer"],
};
const TOOLS = [
  { name: "read", inputSchema, annotations: { readOnlyHint: true } },
  { name: "write", inputSchema },
];

for (const database of /** @type {const} */ (["SQLite", "PostgreSQL"])) {
  test(`a sample of work on ${database}`, async (t) => {
    const store = await newStore(t, database);
    // The tests' quieter level would spare each call its span.
    const bawwab = await readDemo(
      await serve(t, ["--demo"], { BAWWAB_LOG_LEVEL: "info" }, { store }),
    );
    const { url, admin } = bawwab;
    const things = await thingsOfDemo(t, admin);
    const [plain, streaming] = [await startOrders(t, false), await startOrders(t, true)];
    await connectServer(admin, { ...plain, slug: "plain", otherwise: "read" });
    await connectServer(admin, { ...streaming, slug: "streaming", otherwise: "read" });
    const { token } = await createAgent(admin, { grants: ["plain.*", "streaming.*"] });
    const through = (/** @type {string} */ tool) => ({ endpoint: `${url}/mcp`, token, tool });

    await callOften(through("plain__read"), { calls: 12_000 });
    await callOften(through("plain__read"), { calls: 2000, callers: 1 });
    await callOften(through("plain__write"), { calls: 2000 });
    await callOften(through("streaming__read"), { calls: 4000, rows: 1 });
    await callOften(through("streaming__read"), { calls: 60, rows: 500 });
    await callOften(through("plain__read"), { calls: 60, rows: 1500 });
    await callOften(await connectPerson(bawwab, plain, ["own"]), { calls: 2000 });

    const cookie = await acceptWithoutBrowser(url, bawwab.inviteUrl);
    const { lists } = await everyList(admin, things);
    const paths = [...Object.values(everyPage(things)), ...Object.values(lists)];
    for (const path of [...paths, ...paths]) await read(url + path, { cookie });
    for (let turn = 0; turn < 100; turn++) await read(`${url}/v1/tools`, headers(token));
    await read(`${url}/v1/calls/export?format=jsonl`, { cookie });
  });
}

/**
 * A server that answers with a sentence, or with as many rows as are asked for.
 * @type {(t: TestContext, streams: boolean) => Promise<Target>}
 */
async function startOrders(t, streams) {
  /** @param {{customer: string, rows?: number}} asked */
  const call = ({ customer, rows }) => {
    const order = (/** @type {number} */ at) => ({
      id: at,
      customer,
      note: "Left with Huda. شكرا",
    });
    const orders = Array.from({ length: rows ?? 0 }, (_, at) => order(at));
    const text = rows ? JSON.stringify({ orders }) : `${customer} has no open orders.`;
    return { content: [{ type: "text", text }] };
  };
  const endpoint = await startMock(t, { tools: TOOLS, call, streams });
  return { endpoint, token: "the-key-to-the-orders", tool: "read" };
}

/** @type {(target: Target, load: {calls: number, callers?: number, rows?: number}) => Promise<void>} */
async function callOften(target, { calls, callers = CROWD, rows }) {
  let id = 0;
  const keepCalling = async () => {
    while (id++ < calls) {
      const customer = `Customer ${id}`;
      const params = { name: target.tool, arguments: { customer, rows } };
      const answer = await (await post(target, { id, method: "tools/call", params })).text();
      assert.ok(answer.includes(customer), answer);
    }
  };
  await Promise.all(Array.from({ length: callers }, keepCalling));
}

/** @type {(url: string, headers: Record<string, string>) => Promise<void>} */
async function read(url, headers) {
  const response = await fetch(url, { headers, redirect: "manual" });
  assert.equal(response.status, 200, url);
  await response.arrayBuffer();
}
