// Spans and logs, as a receiver built on OpenTelemetry's own definitions reads them.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { approve, connectServer, createAgent, heldCall } from "../support/admin.js";
import { connectAgent } from "../support/agent.js";
import { foundTenant, serve } from "../support/bawwab.js";
import { until } from "../support/lifetime.js";
import { newPlace } from "../support/place.js";
import { startProcess } from "../support/process.js";
import { startBusiness, startShop } from "../support/shop.js";
import { PYTHON, script } from "./support/python.js";

/** @import { TestContext } from "node:test" */

const CREDENTIAL = "Bearer collector-key";
const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
const PAYLOADS = /Zanzibar|Did lookup|Did refund/;

test("each call is one span, a child of the agent's, without its payloads", async (t) => {
  const collector = await startCollector(t);
  const shop = await startShop(t);
  const bawwab = await serve(t, [], {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin,
    OTEL_EXPORTER_OTLP_HEADERS: `authorization=${encodeURIComponent(CREDENTIAL)}`,
    OTEL_SERVICE_NAME: "gate",
    OTEL_BSP_SCHEDULE_DELAY: "50",
  });
  const admin = (await foundTenant(bawwab.store)).adminAt(bawwab.url);
  await connectServer(admin, { slug: "shop", ...shop });
  const { id, token } = await createAgent(admin, { grants: ["shop.*"], hold_seconds: 0 });
  const agent = await connectAgent(t, `${bawwab.url}/mcp`, token);

  const parents = ["1", "2", "3"].map((digit) => digit.repeat(16));
  const from = (/** @type {number} */ place) => ({
    traceparent: `00-${TRACE}-${parents[place]}-01`,
  });
  // One runs, one is refused, and one is held.
  await agent.call("shop__lookup", { order: "Zanzibar" }, from(0));
  await agent.call("shop__refund", { amount: "Zanzibar" }, from(1));
  await agent.call("shop__refund", { order: "Zanzibar" }, from(2));
  await until("the first spans", async () => (await collector.spans()).length >= 2);
  const held = await heldCall(admin);
  await approve(admin, held);
  await until("the result", async () => (await admin.get(`/v1/approvals/${held.id}`)).result);
  // The agent has chosen not to sample this trace.
  await agent.call("shop__lookup", {}, { traceparent: `00-${TRACE}-${"4".repeat(16)}-00` });
  const calls = (await admin.list("/v1/calls")).reverse();
  await agent.call("shop__lookup");
  // It sends what is left as it stops, so no span can come later.
  assert.equal(await bawwab.stop("SIGTERM"), 0);

  const spans = await collector.spans();
  spans.sort((a, b) => a.start_time_unix_nano - b.start_time_unix_nano);
  assert.deepEqual(
    spans.map((it) => [it.name, it.trace_id === TRACE, it.parent_span_id, it.status?.code]),
    [
      ["tools/call shop.lookup", true, parents[0], undefined],
      ["tools/call shop.refund", true, parents[1], "STATUS_CODE_ERROR"],
      ["tools/call shop.refund", true, parents[2], undefined],
      ["tools/call shop.lookup", false, undefined, undefined],
    ],
  );
  assert.equal(new Set(spans.map((it) => it.span_id)).size, spans.length);
  for (const [place, { kind, resource, attributes }] of spans.slice(0, 3).entries()) {
    assert.deepEqual([kind, resource["service.name"]], ["SPAN_KIND_SERVER", "gate"]);
    const wanted = {
      "mcp.method.name": "tools/call",
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": calls[place].tool,
      "gen_ai.agent.id": id,
      "error.type": calls[place].code ?? undefined,
      "bawwab.call.id": calls[place].id,
    };
    for (const [name, value] of Object.entries(wanted)) assert.equal(attributes[name], value, name);
  }
  assert.doesNotMatch(JSON.stringify(spans), PAYLOADS);
});

test("a stream sends the record as logs, with payloads only if asked, past an outage", async (t) => {
  const [plain, full] = await Promise.all([startCollector(t), startCollector(t)]);
  const { admin, agent, agentId } = await startBusiness(t);
  /** @type {(url: string, more?: object) => Promise<{id: string}>} */
  const stream = (url, more) =>
    admin.post("/v1/streams", { url, format: "otlp", auth_value: CREDENTIAL, ...more });
  const { id } = await stream(plain.origin, { from_start: true });
  await stream(full.origin, { include_payloads: true });
  const report = () => admin.get(`/v1/streams/${id}`);
  /** @type {(logs: any[], kind: string) => any[]} */
  const only = (logs, kind) => logs.filter((it) => it.event_name === `bawwab.${kind}`);
  const bodyOf = (/** @type {any} */ log) => JSON.parse(log.body.string_value);
  /** @type {(collector: typeof plain, count: number) => Promise<any[]>} */
  const endedCalls = (collector, count) =>
    until(`${count} calls`, async () => {
      const ended = only(await collector.logs(), "call").filter((it) => bodyOf(it).ended_at);
      return ended.length >= count ? ended : undefined;
    });

  const traceparent = `00-${TRACE}-${"1".repeat(16)}-01`;
  await agent.call("shop__lookup", { order: "Zanzibar" }, { traceparent });
  const [first] = await endedCalls(plain, 1);
  assert.deepEqual(
    [first.trace_id, first.attributes["gen_ai.tool.name"], first.attributes["gen_ai.agent.id"]],
    [TRACE, "shop.lookup", agentId],
  );
  const whole = bodyOf((await endedCalls(full, 1))[0]);
  assert.deepEqual(whole.arguments, { order: "Zanzibar" });
  assert.match(JSON.stringify(whole.result), /Did lookup/);

  // Once it has noted the last batch as taken, it has no cause to send anything twice.
  await until("the stream to catch up", async () => (await report()).behind === 0);
  await plain.stop();
  for (const tool of ["lookup", "erase", "lookup"]) {
    await agent.call(`shop__${tool}`, { order: "Zanzibar" });
  }
  await admin.patch(`/v1/agents/${agentId}`, { name: "Renamed" });
  await until("the stream to fail", async () => (await report()).last_error);
  assert.ok((await report()).behind > 0);

  await plain.start();
  /** @type {(list: string) => Promise<string[]>} */
  const oldestFirst = async (list) => (await admin.listAll(list)).map((it) => it.id).reverse();
  const [calls, entries] = [await oldestFirst("/v1/calls"), await oldestFirst("/v1/audit-log")];
  const idsOf = (/** @type {any[]} */ some) => some.map((it) => bodyOf(it).id);
  assert.deepEqual(idsOf(await endedCalls(plain, 4)), calls);
  const audited = async () => idsOf(only(await plain.logs(), "audit"));
  await until("the audit entries", async () => (await audited()).length >= entries.length);
  assert.deepEqual(await audited(), entries);
  await until("the stream to recover", async () => (await report()).last_error === null);

  const logs = await plain.logs();
  assert.doesNotMatch(JSON.stringify(logs), PAYLOADS);
  assert.doesNotMatch(JSON.stringify(logs), /collector-key/);
});

/**
 * A receiver that can be stopped, and started again at the same address.
 * @param {TestContext} t
 */
async function startCollector(t) {
  const { folder, port, origin } = await newPlace(t);
  /** @type {(name: string) => Promise<() => Promise<any[]>>} */
  const reader = async (name) => {
    const file = join(folder, name);
    await writeFile(file, "");
    const lines = async () => (await readFile(file, "utf8")).split("\n").slice(0, -1);
    return async () => (await lines()).map((it) => JSON.parse(it));
  };
  const launch = async () => {
    const server = await startProcess(
      t,
      PYTHON,
      [...script("collector.py"), `${port}`, folder],
      {},
    );
    await server.printed("Bound to");
    return server;
  };
  const [spans, logs] = [await reader("spans.jsonl"), await reader("logs.jsonl")];
  let server = await launch();
  return {
    origin,
    spans,
    logs,
    stop: () => server.stop("SIGKILL"),
    start: async () => (server = await launch()),
  };
}
