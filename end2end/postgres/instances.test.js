// Three processes on one PostgreSQL, behind nginx. The times here are those that
// docs/operating/instances.md promises.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { activate, connectServer, createAgent } from "../support/admin.js";
import { newCluster } from "../support/cluster.js";
import { listen } from "../support/http.js";
import { defer, until } from "../support/lifetime.js";
import { startNotes } from "../support/oauth.js";
import { allowWithoutBrowser } from "../support/provider.js";
import { startRelay } from "../support/relay.js";
import { ask, bearer } from "../support/rest.js";
import { startShop } from "../support/shop.js";
import { executionWhen, sendEvent } from "../support/workflows.js";

/** @import { TestContext } from "node:test" */
/** @import { Admin } from "../support/admin.js" */

const CHANGE_MS = 1000;
const TRUST_MS = 5000;
const TAKEOVER_MS = 30_000;
const SWEEP_SECONDS = 2;
const SWEEPING = ["--sweep-seconds", String(SWEEP_SECONDS)];
const APPROVE = { decision: "approve" };

/** @type {() => Promise<never>} */
const never = () => new Promise(() => {});

// Each has a cluster of its own, and mostly waits.
test("three instances", { concurrency: true }, async (t) => {
  await Promise.all([
    t.test("act as one", actAsOne),
    t.test("take over the work of one that is killed, and repeat no call", takeOver),
    t.test("go on without one that is cut off, which refuses calls until it is back", cutOff),
  ]);
});

/** @param {TestContext} t */
async function actAsOne(t) {
  const [shop, stock, notes] = [await startShop(t), await startShop(t), await startNotes(t)];
  const { url, instances, found } = await newCluster(t, SWEEPING);
  const servers = await Promise.all(instances.map((instance) => instance.start()));
  const links = await Promise.all(servers.map((it) => it.printed("Make the first admin:")));
  const admin = (await found())();
  await connectServer(admin, { slug: "shop", ...shop });
  const inbox = await subscribe(t, admin, () => {});
  const agent = await newAgent(admin, url);

  await t.test("started together on an empty database, they print one set-up link", () => {
    assert.equal(new Set(links).size, 1);
  });

  await t.test("a token's first calls, spread over all, join one run", async () => {
    const answers = await Promise.all(
      [...instances, ...instances].map(() => agent.call("shop.lookup")),
    );
    assert.deepEqual(distinct(answers, "status"), [200]);
    assert.equal(distinct(answers, "instance").length, 3);
    assert.equal(distinct(answers, "run").length, 1);
  });

  await t.test("a change reaches all within a second", async () => {
    const atEach = () =>
      Promise.all(instances.map((instance) => agent.call("shop.lookup", {}, instance.url)));
    const deny = { agent_id: agent.id, tool_pattern: "shop.lookup", effect: "deny" };
    const { id } = await admin.post("/v1/tool-grants", deny);
    await sleep(CHANGE_MS);
    assert.deepEqual(distinct(await atEach(), "status"), [403]);
    await admin.delete(`/v1/tool-grants/${id}`);
    await sleep(CHANGE_MS);
    assert.deepEqual(distinct(await atEach(), "status"), [200]);
  });

  await t.test("a call is held on one, decided on a second and collected on a third", async () => {
    const held = await agent.call("shop.refund", { order: "ORD-1" });
    const [collected, decided] = await Promise.all([
      agent.collect(held.body.approval_id),
      ask(`${url}/v1/approvals/${held.body.approval_id}/decisions`, admin.headers, APPROVE),
    ]);
    assert.equal(distinct([held, decided, collected], "instance").length, 3);
    assert.deepEqual(collected.body.content, [{ type: "text", text: "Did refund." }]);
    assert.equal(shop.calls.filter(({ name }) => name === "refund").length, 1);
  });

  await t.test("a deadline is applied once, and each webhook is sent once", async () => {
    await admin.post("/v1/approval-policies", { tool_pattern: "shop.refund", sla_seconds: 1 });
    await sleep(CHANGE_MS);
    const { approval_id } = (await agent.call("shop.refund", { order: "ORD-2" })).body;
    assert.equal((await agent.collect(approval_id)).body.code, "APPROVAL_EXPIRED");
    assert.equal((await admin.list("/v1/audit-log?action=approval.expire")).length, 1);

    const deliveries = await until("the deliveries", inbox.delivered);
    assert.equal(deliveries.length, 4);
    assert.deepEqual(inbox.ids.toSorted(), deliveries.map(({ id }) => id).sort());
  });

  await t.test("a cancellation finds its call on another instance", async () => {
    const headers = { ...agent.headers, "mcp-session-id": "one-client" };
    /** @type {(message: object) => ReturnType<typeof ask>} */
    const send = (message) => ask(`${url}/mcp`, headers, { jsonrpc: "2.0", ...message });
    const earlier = shop.calls.length;
    shop.answer = never;
    const call = send({ id: 1, method: "tools/call", params: { name: "shop__lookup" } });
    await until("the call to reach the shop", () => shop.calls.length > earlier);
    const notice = await send({ method: "notifications/cancelled", params: { requestId: 1 } });
    const { instance, body } = await call;
    assert.notEqual(instance, notice.instance);
    assert.equal(body.result._meta["bawwab/outcome"].code, "OUTCOME_UNKNOWN");
  });

  await t.test("an OAuth token is refreshed once for all", async () => {
    await connectNotes(admin, notes.endpoint);
    await sleep(CHANGE_MS);
    await notes.expireAccess();
    const answers = await Promise.all(
      [...instances, ...instances].map(() => agent.call("notes.whoami")),
    );
    assert.deepEqual(distinct(answers, "status"), [200]);
    assert.equal(notes.refreshes(), 1);
  });

  await t.test("a connection is swept once in each interval", async () => {
    await connectServer(admin, { slug: "stock", ...stock });
    /** @type {number[]} */
    const times = [];
    stock.beforeList = () => times.push(performance.now());
    await until("three sweeps", () => times.length >= 3);
    // A slow machine only widens the gaps.
    const gaps = times.slice(1).map((time, at) => time - times[at]);
    assert.ok(Math.min(...gaps) > SWEEP_SECONDS * 800, `${gaps} ms lay between them.`);
  });
}

/** @param {TestContext} t */
async function takeOver(t) {
  const [shop, stock] = [await startShop(t), await startShop(t)];
  const { url, instances, found } = await newCluster(t, SWEEPING);
  // It is alone at first, so all the work is in its hands.
  const doomed = await instances[0].start();
  const adminAt = await found();
  const admin = adminAt(instances[0].url);
  await connectServer(admin, { slug: "shop", ...shop });
  const agent = await newAgent(admin, instances[0].url);
  const step = { name: "order", action: { tool: { name: "shop.lookup" } } };
  const flow = await admin.post("/v1/workflows", { name: "A", agent_id: agent.id, nodes: [step] });
  const trigger = await admin.post("/v1/triggers", { name: "A", workflow_id: flow.id });
  const running = (await agent.call("shop.refund", { order: "ORD-1" })).body.approval_id;
  const waiting = (await agent.call("shop.refund", { order: "ORD-2" })).body.approval_id;
  await connectServer(admin, { slug: "stock", ...stock });

  const answer = shop.answer;
  let [isDead, sweeps] = [false, 0];
  const inbox = await subscribe(t, admin, () => isDead || never());
  shop.answer = never;
  stock.beforeList = () => ++sweeps > 1 || never();
  await admin.post(`/v1/approvals/${running}/decisions`, APPROVE);
  await sendEvent({ ...trigger, url: trigger.url.replace(url, instances[0].url) }, {});
  await until("its hands to be full", () => shop.calls.length === 2 && sweeps && inbox.ids.length);

  await Promise.all([instances[1].start(), instances[2].start()]);
  await doomed.stop("SIGKILL");
  [isDead, shop.answer] = [true, answer];
  const survivors = adminAt();
  const isUnknown = (/** @type {{status: string}} */ it) => it.status === "outcome_unknown";
  const takeovers = {
    "the call": async () => isUnknown(await survivors.get(`/v1/approvals/${running}`)),
    "the workflow": async () =>
      (await survivors.list(`/v1/workflows/${flow.id}/executions`)).some(isUnknown),
    "the webhook": () => inbox.ids.length > 1,
    "the sweep": () => sweeps > 1,
  };
  await Promise.all(Object.entries(takeovers).map(([what, is]) => until(what, is, TAKEOVER_MS)));
  assert.deepEqual(inbox.ids, [inbox.ids[0], inbox.ids[0]]);
  assert.equal((await agent.collect(running, url)).body.code, "OUTCOME_UNKNOWN");
  assert.equal(shop.calls.length, 2);

  await survivors.post(`/v1/approvals/${waiting}/decisions`, APPROVE);
  assert.equal((await agent.collect(waiting, url)).status, 200);
  await sendEvent(trigger, {});
  await executionWhen(survivors, flow.id, "succeeded");
  assert.equal(shop.calls.length, 4);
}

/** @param {TestContext} t */
async function cutOff(t) {
  const shop = await startShop(t);
  const { url, database, instances, found } = await newCluster(t);
  const [near, , far] = instances;
  const relay = await startRelay(t, database);
  await Promise.all(
    instances.map((instance) => instance.start(instance === far ? relay.url : database)),
  );
  defer(t, relay.mend);
  const adminAt = await found();
  const admin = adminAt();
  await connectServer(admin, { slug: "shop", ...shop });
  const agent = await newAgent(admin, url);
  const lookUp = (/** @type {{url: string}} */ instance) =>
    agent.call("shop.lookup", {}, instance.url);
  for (const instance of instances) assert.equal((await lookUp(instance)).status, 200);

  // It is cut off at the worst moment: in the middle of a change, for which all others must wait.
  const cut = relay.cutAtCommit();
  const lost = assert.rejects(adminAt(far.url).patch("/v1/settings", { name: "Lost" }));
  await cut;
  await sleep(TRUST_MS);
  const refused = await lookUp(far);
  assert.deepEqual([refused.status, refused.body.code], [503, "STORE_UNAVAILABLE"]);
  assert.match(refused.body.detail, /cannot confirm/);
  assert.equal((await ask(`${far.url}/readyz`, {})).status, 503);
  assert.equal(shop.calls.length, instances.length);
  assert.equal((await lookUp(near)).status, 200);

  const deny = { agent_id: agent.id, tool_pattern: "shop.lookup", effect: "deny" };
  const change = () => ask(`${near.url}/v1/tool-grants`, admin.headers, deny);
  await until("its locks to be freed", async () => (await change()).status === 201);

  relay.mend();
  const first = await until("it to take calls again", async () => {
    const answer = await lookUp(far);
    return answer.status === 503 ? undefined : answer;
  });
  assert.equal(first.body.code, "NOT_GRANTED");
  assert.equal((await ask(`${far.url}/readyz`, {})).status, 200);
  await lost;
  assert.equal((await admin.get("/v1/settings")).name, "Acme");
}

/**
 * An agent over REST that is granted everything, and is not kept waiting for a decision.
 * @param {Admin} admin
 * @param {string} url
 */
async function newAgent(admin, url) {
  const { id, token } = await createAgent(admin, { grants: ["*"], hold_seconds: 0 });
  const headers = bearer(token);
  return {
    id,
    headers,
    /** @type {(tool: string, args?: object, at?: string) => ReturnType<typeof ask>} */
    call: (tool, args = {}, at = url) =>
      ask(`${at}/v1/tool-calls`, headers, { tool, arguments: args }),
    /** @type {(approval: string, at?: string) => ReturnType<typeof ask>} */
    collect: (approval, at = url) =>
      ask(`${at}/v1/tool-calls/${approval}?wait_seconds=600`, headers),
  };
}

/**
 * A webhook for approvals, which notes each attempt's id.
 * @param {TestContext} t
 * @param {Admin} admin
 * @param {() => unknown} beforeAnswer
 */
async function subscribe(t, admin, beforeAnswer) {
  /** @type {string[]} */
  const ids = [];
  const url = await listen(t, async (incoming, outgoing) => {
    await json(incoming);
    ids.push(String(incoming.headers["webhook-id"]));
    await beforeAnswer();
    outgoing.end();
  });
  const events = ["approval.requested", "approval.decided"];
  const { id } = await admin.post("/v1/webhooks", { url, events });
  const delivered = async () => {
    const all = await admin.list(`/v1/webhooks/${id}/deliveries`);
    return all.every(({ status }) => status === "delivered") ? all : undefined;
  };
  return { ids, delivered };
}

/**
 * @param {Admin} admin
 * @param {string} endpoint
 */
async function connectNotes(admin, endpoint) {
  const notes = { slug: "notes", endpoint, auth_kind: "oauth" };
  const { id } = await admin.post("/v1/mcp-servers", notes);
  const connection = await admin.post("/v1/connections", { mcp_server_id: id });
  const { authorization_url } = await admin.post(`/v1/connections/${connection.id}/oauth`, {});
  await admin.post("/v1/oauth/callback", await allowWithoutBrowser(authorization_url));
  await activate(admin, id);
}

/**
 * @template T
 * @template {keyof T} K
 * @param {T[]} all
 * @param {K} field
 */
function distinct(all, field) {
  return [...new Set(all.map((it) => it[field]))];
}
