// The limits of docs/reference/limits.md, each under a memory cap.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";
import { approve, connectServer, createAgent } from "./support/admin.js";
import { open, send } from "./support/bytes.js";
import { MIB, assertRefused, assertServed, startCapped } from "./support/capped.js";
import { PATIENCE_MS, defer, until } from "./support/lifetime.js";
import { readingTool, startMock } from "./support/mock.js";

const LEAST_CAPACITY = ["--capacity-mib", "16"];

/** @type {<T>(count: number, make: (index: number) => T) => T[]} */
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** @param {number} length */
const textResult = (length) => ({ content: [{ type: "text", text: "x".repeat(length) }] });
/** @param {number} length */
const withText = (length) => JSON.stringify({ text: "x".repeat(length) });
/** @param {number} count */
const withValues = (count) => JSON.stringify({ list: Array(count).fill(0) });
/** @param {number} depth */
const nested = (depth) => `{"a": ${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;

/**
 * A server that takes calls, and answers none until it is released.
 * @param {object} result
 */
function slowShop(result = {}) {
  const shop = {
    calls: 0,
    release: () => {},
    call: async () => {
      shop.calls += 1;
      await released;
      return result;
    },
  };
  const released = new Promise((resolve) => (shop.release = () => resolve(undefined)));
  return shop;
}

/**
 * The answers that have come so far.
 * @template T
 * @param {Promise<T>[]} requests
 */
function arriving(requests) {
  /** @type {T[]} */
  const answers = [];
  for (const request of requests) request.then((answer) => answers.push(answer)).catch(() => {});
  return answers;
}

test("a request that is too long is refused before it has ended", async (t) => {
  const { url, agent, call } = await startCapped(t);
  assertServed(await call(withText(4 * MIB - 100)));
  const endless = { token: agent.token, body: withText(16 * MIB), ends: false };
  assertRefused(await send(`${url}/v1/tool-calls`, endless), 413, "over 4 MiB");
  assertRefused(await send(`${url}/mcp`, endless), 413, "over 4 MiB");

  const runs = `${url}/v1/runs`;
  assert.equal((await send(runs, { token: agent.token, body: "{}".padEnd(MIB) })).status, 201);
  assertRefused(await send(runs, endless), 413, "over 1 MiB");

  assertServed(await call("{}", { headers: { padding: "x".repeat(63 * 1024) } }));
  assert.equal((await call("{}", { headers: { padding: "x".repeat(MIB) } })).status, 431);
});

test("arguments that are too deep, too many or too vast are refused", async (t) => {
  const { url, agent, call } = await startCapped(t);
  assertServed(await call(nested(100)));
  assertRefused(await call(nested(101)), 422, "at most 100 deep");
  const bottomless = "[".repeat(200_000);
  assertRefused(await call(bottomless), 400, "over 100 deep");
  const overMcp = await send(`${url}/mcp`, { token: agent.token, body: bottomless });
  assertRefused(overMcp, 400, "over 100 deep");

  assertServed(await call(withValues(249_990)));
  assertRefused(await call(withValues(2_000_000)), 413, "over 250000 JSON values");

  assertServed(await call(`{"n": 1e999}`));
  assertRefused(await call(`{"n": 1e999999999}`), 422, "over 1000 digits");
});

test("a result that is too long is given up before it has ended", async (t) => {
  const spaces = function* () {
    for (;;) yield " ".repeat(MIB);
  };
  const shop = {
    /** @type {(args: {length?: number}, outgoing: NodeJS.WritableStream) => Promise<object>} */
    call: async ({ length }, outgoing) => {
      if (length) return textResult(length);
      await pipeline(Readable.from(spaces()), outgoing);
      return {};
    },
  };
  const { call } = await startCapped(t, { shop });
  const largest = await call(`{"length": ${32 * MIB - 200}}`);
  assertServed(largest);
  assert.ok(largest.body.length > 32 * MIB - 200);
  assertRefused(await call(), 502, "over 32 MiB");
});

test("a result that has too many values is not parsed", async (t) => {
  /** @param {{count: number}} args */
  const list = ({ count }) => ({ structuredContent: { list: Array(count).fill(0) } });
  const { call } = await startCapped(t, { shop: { call: list } });
  assertServed(await call(`{"count": 999990}`));
  assertRefused(await call(`{"count": 8000000}`), 502, "over 1000000 JSON values");
});

test("a server may list 10,000 tools", async (t) => {
  const { admin } = await startCapped(t);
  /** @param {number} count */
  const check = async (count) => {
    const tools = times(count, (index) => readingTool(`get_${index}`));
    const server = {
      slug: `s${count}`,
      auth_kind: "none",
      endpoint: await startMock(t, { tools }),
    };
    const { id } = await admin.post("/v1/mcp-servers", server);
    return admin.post(`/v1/mcp-servers/${id}/test`);
  };
  assert.equal((await check(10_000)).tools.length, 10_000);
  assert.match((await check(30_000)).last_error, /over 10000 tools/);
});

test("an agent gets its calls per minute, and no more", async (t) => {
  const { admin, agent, call } = await startCapped(t);
  await admin.patch(`/v1/agents/${agent.id}`, { calls_per_minute: 20 });
  const answers = await Promise.all(times(200, () => call()));
  const refused = answers.filter(({ status }) => status !== 200);
  assert.equal(refused.length, 180);
  for (const answer of refused) assertRefused(answer, 429, "rate_limit");
});

test("past its capacity an agent is told BUSY, others are served, and it recovers", async (t) => {
  const shop = slowShop();
  const { url, admin, agent, call } = await startCapped(t, { shop, flags: LEAST_CAPACITY });
  defer(t, shop.release);
  await connectServer(admin, { slug: "wiki", endpoint: await startMock(t, {}) });
  const { token } = await createAgent(admin, { grants: ["*"] });

  // One at a time until one is refused. Their callers then hang up, and they still count.
  const callers = new AbortController();
  for (let sent = 1; shop.calls === sent - 1; sent += 1) {
    const answers = arriving([call("{}", { signal: AbortSignal.any([callers.signal]) })]);
    await until("a call to arrive or be refused", () => shop.calls === sent || answers.length);
  }
  callers.abort();

  const flood = await Promise.all([
    ...times(200, () => call()),
    send(`${url}/mcp`, { token: agent.token, body: "{", ends: false }),
    send(`${url}/git/shop/web.git/info/refs?service=git-upload-pack`, { token: agent.token }),
  ]);
  for (const answer of flood) {
    assertRefused(answer, 503, "BUSY");
    assert.equal(answer.headers["retry-after"], "1");
  }
  assertRefused(await call("{}", { token }), 503, "capacity for this connector's calls");
  assertServed(await call("{}", { token, tool: "wiki.get" }));
  assertServed(await send(`${url}/healthz`));

  // Each call that was sent has its result, and none that was refused has a step.
  shop.release();
  const [run] = await admin.list(`/v1/runs?agent_id=${agent.id}`);
  const types = await until("the results", async () => {
    const steps = await admin.list(`/v1/runs/${run.id}/steps?limit=200`);
    return steps.length >= 2 * shop.calls && steps.map(({ type }) => type).sort();
  });
  const each = (/** @type {string} */ type) => times(shop.calls, () => type);
  assert.deepEqual(types, [...each("tool.called"), ...each("tool.result")]);
  assertServed(await call());
});

test("a flood of the largest calls stays within the capacity", async (t) => {
  const shop = slowShop();
  const { call } = await startCapped(t, { shop });
  defer(t, shop.release);
  const args = withText(4 * MIB - 100);
  const flood = times(80, () => call(args));
  const refused = arriving(flood);
  await until("each to arrive or be refused", () => shop.calls + refused.length === flood.length);
  assert.ok(shop.calls >= 1 && shop.calls <= 4, `${shop.calls} calls were sent.`);
  for (const answer of refused) assertRefused(answer, 503, "BUSY");

  shop.release();
  const served = (await Promise.all(flood)).filter(({ status }) => status === 200);
  assert.equal(served.length, shop.calls);
});

test("results that do not fit the capacity together take turns, and none is lost", async (t) => {
  const shop = slowShop(textResult(MIB));
  const { call } = await startCapped(t, { shop, flags: LEAST_CAPACITY });
  defer(t, shop.release);
  const calls = times(12, () => call());
  await until("the calls to arrive", () => shop.calls === calls.length);
  shop.release();
  for (const { body } of await Promise.all(calls)) assert.ok(body.length > MIB, body.slice(0, 500));
});

test("sign-ins that never end do not keep out people or agents", async (t) => {
  const { url, admin, call } = await startCapped(t, { flags: LEAST_CAPACITY });
  const strangers = times(60, () => new AbortController());
  defer(t, () => strangers.forEach((stranger) => stranger.abort()));
  const signIn = `${url}/v1/session`;
  const refused = arriving(
    strangers.map(({ signal }) => send(signIn, { body: "{", ends: false, signal })),
  );
  await until("most to be refused", () => refused.length >= 40);
  for (const answer of refused) assertRefused(answer, 503, "capacity for sign-ins");
  assert.equal((await admin.get("/v1/session")).user.email, "admin@example.com");
  assertServed(await call());
});

test("2,000 requests that only wait leave their agent its capacity", async (t) => {
  const shop = { tools: [readingTool("get"), readingTool("pay")] };
  const { url, admin, agent, call } = await startCapped(t, { shop, policies: { pay: "approve" } });
  const { approval_id } = JSON.parse((await call("{}", { tool: "shop.pay" })).body);
  const collect = `${url}/v1/tool-calls/${approval_id}?wait_seconds=600`;

  const waits = [];
  for (let round = 0; round < 32; round += 1) {
    const { token } = await admin.post(`/v1/agents/${agent.id}/tokens`, {});
    waits.push(...times(32, () => send(collect, { token })));
    const headers = { accept: "text/event-stream" };
    const streams = await Promise.all(times(32, () => open(`${url}/mcp`, { token, headers })));
    defer(t, () => streams.forEach((stream) => stream.destroy()));
    for (const { statusCode } of streams) assert.equal(statusCode, 200);
  }
  assertServed(await call());
  await approve(admin, { id: approval_id });
  (await Promise.all(waits)).forEach(assertServed);
});

test("connections that say nothing do not keep out a probe", async (t) => {
  // This leaves places for 128 connections.
  const { url } = await startCapped(t, { openFiles: "256:256" });
  const silent = times(128, () => connect(Number(new URL(url).port), "127.0.0.1").resume());
  defer(t, () => silent.forEach((socket) => socket.destroy()));
  await Promise.all(silent.map((socket) => once(socket, "connect")));

  assertServed(await send(`${url}/healthz`, { signal: AbortSignal.timeout(PATIENCE_MS) }));
  await until("one to be sent away", () => silent.some((socket) => socket.closed));
});
